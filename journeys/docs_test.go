package journeys

import (
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/rondo/rondo/internal/cli"
)

// pageName is a page's path from docs, or its file's name if it lies at the top of the repository.
func pageName(path string) string {
	return strings.TrimPrefix(strings.TrimPrefix(path, "../"), "docs/")
}

func usersPages() []string {
	pages, _ := filepath.Glob("../docs/*.md")
	return append(pages, "../README.md")
}

func readPage(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	contributors, _ := filepath.Glob("../docs/contributing/*.md")
	for _, path := range slices.Concat(usersPages(), contributors, []string{"../CONTRIBUTING.md", "../CHANGELOG.md"}) {
		t.Run(pageName(path), func(t *testing.T) { test(t, path, readPage(t, path)) })
	}
}

func TestTheUsersPagesStayShort(t *testing.T) {
	const limit = 14_000
	words := 0
	for _, path := range usersPages() {
		if pageName(path) != "cli.md" {
			words += len(strings.Fields(readPage(t, path)))
		}
	}
	if words > limit {
		t.Errorf("the pages for users have %d words, and the limit is %d; move a rare case to docs/contributing", words, limit)
	}
}

func TestTheReadmeLinksToEveryPageForUsers(t *testing.T) {
	readme := readPage(t, "../README.md")
	for _, path := range usersPages() {
		if name := pageName(path); name != "README.md" && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("the README has no link to docs/%s", name)
		}
	}
}

// Commands that are only mentioned must at least exist.
func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	mentions := regexp.MustCompile("(?m)(?:^ *|`)rondo ([a-z][^`\n]*)")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, mention := range mentions.FindAllStringSubmatch(text, -1) {
			line, _, _ := strings.Cut(strings.NewReplacer("\\|", "#", "|", "#", "&&", "#", ">", "#", ";", "#").Replace(mention[1]), "#")
			args, err := shell.Fields(strings.TrimSuffix(line, "\\"), func(string) string { return "x" })
			if err != nil {
				args = strings.Fields(line)
			}
			root := cli.Root()
			root.InitDefaultCompletionCmd()
			root.InitDefaultHelpCmd()
			cmd, _, err := root.Find(args)
			if err != nil {
				t.Errorf("rondo %s: %v", mention[1], err)
				continue
			}
			for _, arg := range args {
				if name, isFlag := strings.CutPrefix(arg, "--"); isFlag && name != "help" && cmd.Flag(strings.Split(name, "=")[0]) == nil {
					t.Errorf("rondo %s: there is no flag %s", mention[1], arg)
				}
			}
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", "[- ,:`]+") + "`?$")
			if page, err := os.ReadFile(target); err != nil || link[2] != "" && !heading.Match(page) {
				t.Errorf("%s leads nowhere", link[0])
			}
		}
	})
}

// A go test whose pattern matches nothing passes, so a renamed test would leave a command that proves nothing.
func TestTheManualNamesOnlyRealTests(t *testing.T) {
	mentions := regexp.MustCompile("go test (\\./(?:internal|journeys)[^`#\n]*)")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, mention := range mentions.FindAllStringSubmatch(text, -1) {
			source, words := "", strings.Fields(mention[1])
			for i, word := range words {
				wanted := ""
				switch {
				case strings.HasPrefix(word, "./"):
					source += testsIn(t, word)
				case word == "-run" && words[i+1] != "'^$'", word == "-fuzz", word == "-bench":
					wanted = `(?m)^func \w*` + strings.Split(words[i+1], "/")[0]
				case word[0] == '-' && word != "-v" && flag.Lookup("test."+word[1:]) == nil:
					wanted = `flag\.\w+\("` + word[1:] + `"`
				}
				if !regexp.MustCompile(wanted).MatchString(source) {
					t.Errorf("%s: nothing answers to its %s", mention[0], word)
				}
			}
		}
	})
}

func testsIn(t *testing.T, pkg string) (source string) {
	files, _ := filepath.Glob(filepath.Join("..", strings.Replace(pkg, "...", "*", 1), "*_test.go"))
	if len(files) == 0 {
		t.Errorf("%s has no tests", pkg)
	}
	for _, file := range files {
		text, _ := os.ReadFile(file)
		source += string(text)
	}
	return source
}
