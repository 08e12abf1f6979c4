package step

import (
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/rondo/rondo/internal/project"
	"github.com/rondo/rondo/internal/transcript"
)

// missingFile matches how compilers and build tools say that a file is not there.
var missingFile = regexp.MustCompile(
	`(?i)no such file|not found|cannot find|can't find|could not find|couldn't read|does not exist|no rule to make`)

// errorLines is how far from such a message a tool may print the file's name.
const errorLines = 3

// hiddenNames watches a build's output for errors about hidden files. A project
// that does not build without one gives the agent a task that it cannot do.
type hiddenNames struct {
	mu       sync.Mutex
	byName   map[string]string
	named    map[string]bool
	lookNext int
}

// watchForHiddenNames returns a sink that passes everything on, and a function
// that lists the hidden files which errors have named. It is only a hint, so
// it watches nothing if the files cannot be listed.
func watchForHiddenNames(ctx context.Context, s Step, sink transcript.Sink) (transcript.Sink, func() []string) {
	h := &hiddenNames{byName: map[string]string{}, named: map[string]bool{}}
	list := sync.OnceFunc(func() {
		if p, err := project.Find(ctx, s.Project); err == nil {
			hidden, _ := p.Repo().MatchCommit(ctx, s.Commit, s.Hidden())
			for _, file := range hidden {
				h.byName[path.Base(file.Path)] = file.Path
			}
		}
	})
	watching := func(entry transcript.Entry) {
		if len(s.Hidden()) > 0 && entry.Kind != transcript.Prompt && entry.Kind != transcript.Tool {
			h.read(entry.Text, list)
		}
		sink(entry)
	}
	return watching, func() []string {
		h.mu.Lock()
		defer h.mu.Unlock()
		return slices.Sorted(maps.Keys(h.named))
	}
}

func (h *hiddenNames) read(output string, list func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for line := range strings.Lines(output) {
		if missingFile.MatchString(line) {
			list()
			h.lookNext = errorLines
		}
		if h.lookNext == 0 {
			continue
		}
		h.lookNext--
		for word := range strings.FieldsFuncSeq(line, outsideFileName) {
			if file, ok := h.byName[strings.TrimRight(word, ".")]; ok {
				h.named[file] = true
			}
		}
	}
}

func outsideFileName(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-+", r)
}
