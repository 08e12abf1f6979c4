package project

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rondo/rondo/internal/text"
	"github.com/rondo/rondo/internal/transcript"
)

// subject is the first line of a commit message, taken apart. It reads
// "kind(area): text" in Conventional Commits, and otherwise "area: text" or "text".
type subject struct {
	kind, area, text string
	breaking         bool
}

var (
	conventional = regexp.MustCompile(`^(feat|fix|docs|style|refactor|perf|test|build|ci|chore|revert)(?:\(([^()]+)\))?(!)?: (.+)`)
	areaPrefixed = regexp.MustCompile(`^([\w./*{}-]+(?:, ?[\w./*{}-]+)*): (.+)`)
)

func parseSubject(line string) subject {
	if m := conventional.FindStringSubmatch(line); m != nil {
		return subject{kind: m[1], area: m[2], breaking: m[3] != "", text: m[4]}
	}
	if m := areaPrefixed.FindStringSubmatch(line); m != nil {
		return subject{area: m[1], text: m[2]}
	}
	return subject{text: line}
}

func (s subject) prefix() string {
	prefix := cmp.Or(s.kind, s.area)
	if s.kind != "" && s.area != "" {
		prefix += "(" + s.area + ")"
	}
	if s.breaking {
		prefix += "!"
	}
	if prefix == "" {
		return ""
	}
	return prefix + ": "
}

// isChore holds for every commit that Rondo makes on the way. Such a commit
// says nothing about the work, or about the project's style.
func (s subject) isChore() bool { return s.kind == "chore" }

// pastCommit is a commit of the project's, with the files that it changed.
type pastCommit struct {
	subject
	paths []string
}

// recentCommits returns the latest commits that people wrote, newest first.
func (p Project) recentCommits(ctx context.Context, tip string) ([]pastCommit, error) {
	out, err := p.Repo().Run(ctx, "-c", "core.quotePath=false", "-c", "log.showRoot=false", "log", "--max-count=100", "--no-merges",
		"--no-show-signature", "--no-renames", "--name-only", "--encoding=UTF-8", "--format=%x00%an%n%s", "--end-of-options", tip, "--")
	var commits []pastCommit
	for entry := range strings.SplitSeq(out, "\x00") {
		lines := strings.Split(entry, "\n")
		if len(lines) < 2 || strings.HasSuffix(lines[0], "[bot]") {
			continue
		}
		if s := parseSubject(oneLine(lines[1])); !s.isChore() {
			commits = append(commits, pastCommit{s, slices.DeleteFunc(lines[2:], func(line string) bool { return line == "" })})
		}
	}
	return commits, err
}

// agentSubjects returns the subjects that the agent wrote on the way from base to commit, oldest first.
func (p Project) agentSubjects(ctx context.Context, base, commit string) ([]string, error) {
	commits, err := p.Log(ctx, base, commit, 50)
	var subjects []string
	for _, c := range slices.Backward(commits) {
		line := oneLine(c.Subject)
		if line != "" && !parseSubject(line).isChore() && !slices.Contains(subjects, line) {
			subjects = append(subjects, line)
		}
	}
	return subjects, err
}

// style is how most of a project's recent subjects are written.
type style struct {
	history                      []pastCommit
	conventional, areas, isLower bool
}

func styleOf(history []pastCommit) style {
	most := func(holds func(pastCommit) bool) bool {
		n := 0
		for _, c := range history {
			if holds(c) {
				n++
			}
		}
		return 2*n > len(history)
	}
	// A project's only commit, with a subject such as "init", shows no style.
	if len(history) == 1 && history[0].prefix() == "" {
		return style{}
	}
	return style{
		history:      history,
		conventional: most(func(c pastCommit) bool { return c.kind != "" }),
		areas:        most(func(c pastCommit) bool { return c.area != "" }),
		isLower:      most(func(c pastCommit) bool { return strings.IndexFunc(c.text, unicode.IsLower) == 0 }),
	}
}

// subjectFor words a goal in this style, and reports whether all of the goal fits.
func (st style) subjectFor(goal string, agents []string, files []FileChange) (line string, holdsGoal bool) {
	first, rest, _ := strings.Cut(strings.TrimSpace(transcript.Safe(goal)), "\n")
	s := parseSubject(oneLine(strings.TrimPrefix(first, "# ")))
	var agent subject
	if len(agents) == 1 {
		agent = parseSubject(inert(agents[0]))
	}
	// A prefix that the person wrote stands.
	if s.kind == "" && st.conventional {
		s.kind = cmp.Or(agent.kind, guessKind(s.text, files))
		s.breaking = agent.breaking
	}
	if s.area == "" && st.areas {
		s.area = cmp.Or(agent.area, st.guessArea(files))
	}

	limit := max(lineWidth-utf8.RuneCountInString(s.prefix()), lineWidth/2)
	words := text.Title(s.text, limit)
	whole := words == strings.TrimRight(s.text, ".")
	if !whole && agent.text != "" && utf8.RuneCountInString(agent.text) <= limit {
		words = agent.text
	}
	words = st.withCase(cmp.Or(words, text.Title(agent.text, limit), "Update the project"))
	if s.kind == "fix" {
		words = strings.TrimPrefix(words, "fix ")
	}
	return s.prefix() + words, whole && rest == ""
}

var plainWord = regexp.MustCompile(`^\pL\p{Ll}*( |$)`)

// withCase leaves a name such as HTTP or parse_week as it is.
func (st style) withCase(text string) string {
	if !plainWord.MatchString(text) {
		return text
	}
	first, size := utf8.DecodeRuneInString(text)
	if st.isLower {
		return string(unicode.ToLower(first)) + text[size:]
	}
	return string(unicode.ToUpper(first)) + text[size:]
}

var (
	docFile  = regexp.MustCompile(`(?i)(^|/)docs?/|\.(md|rst|adoc)$`)
	testFile = regexp.MustCompile(`(^|[/_.])(tests?|spec|testdata)[/_.]`)
)

// guessKind picks the type of a Conventional Commit.
func guessKind(goal string, files []FileChange) string {
	all := func(pattern *regexp.Regexp) bool {
		return !slices.ContainsFunc(files, func(f FileChange) bool { return !pattern.MatchString(f.Path) })
	}
	verb, _, _ := strings.Cut(strings.ToLower(goal), " ")
	switch {
	case all(docFile):
		return "docs"
	case all(testFile):
		return "test"
	case verb == "fix", verb == "refactor", verb == "revert":
		return verb
	}
	return "feat"
}

// guessArea returns the area that the history gives to the most changed file, or
// else to its folder. For a folder that is new to the history, it is the folder's name.
func (st style) guessArea(files []FileChange) string {
	source := slices.DeleteFunc(slices.Clone(files), func(f FileChange) bool {
		return testFile.MatchString(f.Path) || docFile.MatchString(f.Path)
	})
	largest := slices.Concat(Totals(source).Largest, Totals(files).Largest)
	if len(largest) == 0 {
		return ""
	}
	file, dir := largest[0], path.Dir(largest[0])
	// A commit that changed many files says less about each of them.
	byFile, byDir := map[string]float64{}, map[string]float64{}
	fullPaths := false
	for _, c := range st.history {
		fullPaths = fullPaths || strings.Contains(c.area, "/")
		for _, changed := range c.paths {
			if c.area != "" && changed == file {
				byFile[c.area] += 1 / float64(len(c.paths))
			}
			if c.area != "" && path.Dir(changed) == dir && dir != "." {
				byDir[c.area] += 1 / float64(len(c.paths))
			}
		}
	}
	name := dir
	if dir == "." {
		name = strings.TrimSuffix(file, path.Ext(file))
	} else if !fullPaths {
		name = path.Base(dir)
	}
	return cmp.Or(heaviest(byFile), heaviest(byDir), inert(oneLine(name)))
}

func heaviest(weights map[string]float64) (key string) {
	for _, each := range slices.Sorted(maps.Keys(weights)) {
		if weights[each] > weights[key] {
			key = each
		}
	}
	return key
}
