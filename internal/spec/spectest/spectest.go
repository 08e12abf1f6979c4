// Package spectest helps a face's tests to cover every setting.
package spectest

import (
	"cmp"
	"testing"

	"github.com/rondo/rondo/internal/spec"
)

// Sample returns a valid value for a setting, as text, that is not its default.
func Sample(f spec.Field) string {
	byKey := map[string]string{
		"permission": "full", "writable": "/cache", "with": "gh", "tz": "Europe/Lisbon", "target": "7", "schedule": "hourly",
		"land": "pr",
	}
	byShape := map[spec.Shape]string{spec.ShapeSwitch: "true", spec.ShapeCount: "7", spec.ShapeDollars: "0.5", spec.ShapeDuration: "7m"}
	return cmp.Or(byKey[f.Key], byShape[f.Shape()], "sample")
}

// With returns s with the setting set to its Sample.
func With(t testing.TB, s spec.Spec, f spec.Field) spec.Spec {
	t.Helper()
	if err := f.Set(&s, Sample(f)); err != nil {
		t.Fatal(err)
	}
	return s
}
