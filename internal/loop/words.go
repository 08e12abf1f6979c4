package loop

import (
	"fmt"
	"strings"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Count gives a number with its noun: "1 file", "2 files".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

// Clip cuts text to a number of characters, and marks the cut.
func Clip(text string, limit int) string {
	n := 0
	for i := range text {
		if n++; n > limit {
			return text[:i] + "…"
		}
	}
	return text
}

// Title gives the first line of a text, cut at a word to fit a limit.
func Title(text string, limit int) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	title := ""
	for _, word := range strings.Fields(strings.TrimLeft(line, "# ")) {
		if title != "" && len([]rune(title+word)) > limit {
			break
		}
		title += word + " "
	}
	return Clip(strings.TrimRight(title, " .,:;"), limit)
}

const maxSlug = 48

// Slug makes a name fit for a branch and easy to type.
func Slug(name string) string {
	letters := strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r), r == '\'', r == '’':
			return -1
		case r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r)):
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFKD.String(name))
	if slug := strings.TrimSuffix(Title(letters, maxSlug), "…"); slug != "" {
		return strings.ReplaceAll(slug, " ", "-")
	}
	return "loop"
}

// PatternFor returns the gitignore pattern that matches one path and no other.
func PatternFor(path string) string {
	return "/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?").Replace(path)
}

func shellQuote(word string) string {
	plain := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("/._-", r) }
	if !strings.ContainsFunc(word, func(r rune) bool { return !plain(r) }) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// sentence makes someone else's message fit between two sentences of ours.
func sentence(text string) string {
	text = Clip(strings.TrimSpace(text), 1000)
	if text == "" || strings.ContainsAny(text[len(text)-1:], ".!?") {
		return text
	}
	return text + "."
}

// lastLine gives the last line of some output as a further sentence.
func lastLine(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	return " It said: " + sentence(Clip(output[strings.LastIndexByte(output, '\n')+1:], 200))
}

// List joins the first few items, and counts the rest.
func List(items []string) string {
	const most = 8
	if len(items) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(items[:most], ", "), len(items)-most)
	}
	return strings.Join(items, ", ")
}

func names[T ~string](values []T) []string {
	out := make([]string, len(values))
	for i, v := range values {
		out[i] = string(v)
	}
	return out
}

func (c Check) label() string { return fmt.Sprintf("%d (%s)", c.ID, Clip(c.About, 60)) }

// Owner is the name of the token of the user whose server it is.
const Owner = "owner"

// by names who acted, unless it was the owner.
func (m *move) by() string {
	if m.in.By == "" || m.in.By == Owner {
		return ""
	}
	return " by " + m.in.By
}

// Roughly gives a length of time in its two largest units: 42s, 3m05s, 2h10m, 6d.
func Roughly(d time.Duration) string {
	switch s := max(0, int(d.Seconds())); {
	case s < 60:
		return fmt.Sprintf("%ds", s)
	case s < 3600:
		return fmt.Sprintf("%dm%02ds", s/60, s%60)
	case d < 2*day:
		return fmt.Sprintf("%dh%02dm", s/3600, s/60%60)
	}
	return fmt.Sprintf("%dd", d/day)
}

// Words gives what was spent, less what the agent did not report.
func (u Usage) Words() string {
	var parts []string
	switch t := float64(u.Tokens); {
	case t >= 1e6:
		parts = append(parts, fmt.Sprintf("%.1fM tokens", t/1e6))
	case t >= 1e3:
		parts = append(parts, fmt.Sprintf("%.1fk tokens", t/1e3))
	case t > 0:
		parts = append(parts, Count(int(u.Tokens), "token"))
	}
	if u.CostUSD > 0 {
		parts = append(parts, fmt.Sprintf("$%.2f", u.CostUSD))
	}
	return strings.Join(parts, " · ")
}

// Doing says what a step with this purpose does.
func (p Purpose) Doing() string {
	switch p {
	case ForPrepare:
		return "Preparing"
	case ForPlan:
		return "Planning"
	case ForBuild:
		return "Building"
	case ForJudge:
		return "Judging"
	case ForBaseline:
		return "Running the baseline"
	case ForRoster:
		return "Listing the tests"
	case ForRound:
		return "Running the checks"
	case ForOriginals:
		return "Checking with the locked files put back"
	case ForConfirm:
		return "Confirming on a clean checkout"
	case ForMeasure:
		return "Measuring"
	case ForSeal:
		return "Sealing"
	case ForCombine:
		return "Combining with the base"
	case ForLand:
		return "Landing"
	case ForFetch:
		return "Fetching"
	case ForGate:
		return "Running the gate"
	case ForDestination:
		return "Getting the destination ready"
	case ForRelease:
		return "Removing the destination"
	case ForBisect:
		return "Looking for the first bad commit"
	case ForRepair:
		return "Queueing a repair"
	case ForWithdraw:
		return "Closing the repair"
	}
	return "Running"
}
