package toolchain

import (
	"embed"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rondo/rondo/internal/proc"
)

//go:embed apple
var appleWrappers embed.FS

// WrapAppleTools returns env with wrappers for swift and xcodebuild ahead of the real programs, for a
// sandboxed site on macOS. Sandboxes do not nest there, and only arguments stop those two from starting their own.
func WrapAppleTools(env []string, caches, temp string) ([]string, error) {
	dir := filepath.Join(temp, ".apple-tools")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("prepare Apple's tools: %w", err)
	}
	vars := []string{"PATH=" + joinPaths(dir, proc.Getenv(env, "PATH")), "RONDO_APPLE_CACHES=" + filepath.Join(caches, "apple")}
	for name, variable := range map[string]string{"swift": "RONDO_SWIFT", "xcodebuild": "RONDO_XCODEBUILD"} {
		program, err := proc.LookPath(name, env)
		if err != nil {
			continue
		}
		script, _ := appleWrappers.ReadFile("apple/" + name)
		if err := os.WriteFile(filepath.Join(dir, name), script, 0o700); err != nil {
			return nil, fmt.Errorf("prepare Apple's tools: %w", err)
		}
		vars = append(vars, variable+"="+program)
	}
	return proc.Setenv(env, vars...), nil
}
