package isolated

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

type pythonPatterns struct{ declaration, outlasts, assignment, imports, word *regexp.Regexp }

var python = sync.OnceValue(func() pythonPatterns {
	return pythonPatterns{
		// Any other line at the margin is a statement, which runs before all the tests do.
		declaration: regexp.MustCompile(`^($|[\s#@)\]}]|(async )?def |class |import |from |\w+ *[:=])`),
		// These last beyond the test that has them, unless something undoes them.
		outlasts: regexp.MustCompile(`(^|[^.\w])(setattr|delattr|exec|reload|MonkeyPatch)\(|\.(start|stop|__enter__|__setattr__|reload)\(|` +
			`\b(autouse|pytest_plugins|load_tests|__dict__|__code__|sys\.(modules|path|meta_path)|os\.(chdir|putenv|environ\.\w+))\b`),
		assignment: regexp.MustCompile(`(?:^|[:;])\s*(?:del )?(\w+)(?:\.\w+|\[.*?\])+\s*(?:[-+*|&]?=[^=]|$)`),
		imports:    regexp.MustCompile(`\bimport\s+(\([^)]*\)|.*)`),
		word:       regexp.MustCompile(`\w+|\*`),
	}
})

// pythonIsolated reports whether each line that was added or removed keeps to its own test.
func pythonIsolated(original, edited string) bool {
	p := python()
	imported := map[string]bool{}
	for _, names := range p.imports.FindAllStringSubmatch(original+"\n"+edited, -1) {
		for _, name := range p.word.FindAllString(names[1], -1) {
			imported[name] = true
		}
	}
	return !slices.ContainsFunc(differing(strings.Split(original, "\n"), strings.Split(edited, "\n")), func(line string) bool {
		target := p.assignment.FindStringSubmatch(line)
		return !p.declaration.MatchString(line) || p.outlasts.MatchString(line) || target != nil && (imported[target[1]] || imported["*"])
	})
}
