package spec

import (
	"cmp"
	"math"
	"strconv"
	"strings"

	"github.com/rondo/rondo/internal/fault"
)

// Measures reports whether the loop improves a number.
func (s Spec) Measures() bool { return s.Measure() != "" }

// Measure returns the command that prints the number.
func (s Spec) Measure() string { return cmp.Or(s.Minimize, s.Maximize) }

// Gain returns by how much one value is better than another.
func (s Spec) Gain(value, over float64) float64 {
	if s.Minimize != "" {
		return over - value
	}
	return value - over
}

// TargetFrom returns the value to reach. A percentage is a change from the
// baseline, in the direction of better.
func (s Spec) TargetFrom(baseline float64) (float64, error) {
	text, percent := strings.CutSuffix(strings.TrimSpace(s.Target), "%")
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return 0, fault.Invalid("target", "%q is neither a number nor a percentage such as -30%%", s.Target)
	}
	if !percent {
		return value, nil
	}
	better := s.Gain(1, 0)
	if signed := text[0] == '+' || text[0] == '-'; value == 0 || signed && value*better < 0 {
		return 0, fault.Invalid("target", "%s is no improvement; use a fall such as -30%% with %s, and a rise such as +30%% with %s",
			s.Target, fault.Setting("minimize"), fault.Setting("maximize"))
	}
	return baseline + better*math.Abs(baseline*value)/100, nil
}
