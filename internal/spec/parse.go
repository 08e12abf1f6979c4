package spec

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// ParseCount reads a whole number, as a flag, a form or a file gives it.
func ParseCount[T int | int64](text string) (T, error) {
	n, err := strconv.ParseInt(text, 10, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a whole number; write plain digits, like 10", text)
	}
	return T(n), nil
}

// ParseDollars reads an amount in plain digits, so that "inf" cannot pass for a cap.
func ParseDollars(text string) (float64, error) {
	digits := strings.TrimPrefix(text, "$")
	amount, err := strconv.ParseFloat(digits, 64)
	if err != nil || strings.Trim(digits, "+-.0123456789") != "" {
		return 0, fmt.Errorf("%q is not an amount; write plain digits, like 5 or 2.50", text)
	}
	return amount, nil
}

// ParseSwitch reads true or false, in any of the usual spellings.
func ParseSwitch(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on", "t", "1":
		return true, nil
	case "false", "no", "off", "f", "0":
		return false, nil
	}
	return false, fmt.Errorf("%q is neither true nor false", text)
}
