package web

func where[T any](all []T, keep func(T) bool) (kept []T) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// first and last return at most n items.
func first[T any](items []T, n int) []T { return items[:min(n, len(items))] }

func last[T any](items []T, n int) []T { return items[max(len(items)-n, 0):] }

// firstIf orders what has a property ahead of what has not.
func firstIf(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// either picks one of two values, where a template has no room for an if.
func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

// orElse gives what a field holds, or the default if it was left blank.
func orElse[T any](value *T, blank T) T {
	if value == nil {
		return blank
	}
	return *value
}
