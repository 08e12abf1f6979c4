package project

import (
	"context"
	"fmt"
	"strings"

	"github.com/rondo/rondo/internal/secret"
	"github.com/rondo/rondo/internal/text"
)

// Work describes what is about to land.
type Work struct {
	Base, Commit string
	// Goal is what the person asked for. An issue that its first line names stays linked.
	Goal string
	// Summary is the judge's or the agent's account, in Markdown. It may be empty.
	Summary string
	// Evidence holds lines such as "412 tests pass, as before".
	Evidence []string
	// Message is the person's own. If it is set, it is used as it is.
	Message string
	// Unverified, if set, says why the work lands without passing its checks.
	Unverified string
}

// maxAccount bounds the goal and the summary in a message, in characters.
const maxAccount = 4000

// CommitMessage returns the message for the commit that lands: a subject in the
// style of the project's history, and a body that says what changed. The same
// Work always gives the same message, so that a landing can be repeated.
func (p Project) CommitMessage(ctx context.Context, w Work) (string, error) {
	message := w.Message
	if strings.TrimSpace(message) == "" {
		written, err := p.writeMessage(ctx, w)
		if err != nil {
			return "", err
		}
		message = written
	}
	if w.Unverified == "" {
		return message, nil
	}
	trailer := "Unverified: " + inert(text.Clip(oneLine(w.Unverified), 200))
	out, err := p.Repo().Feed(ctx, strings.NewReader(strings.TrimSpace(message)+"\n"),
		"interpret-trailers", "--no-divider", "--if-exists=add", "--if-missing=add", "--trailer", trailer)
	return string(out), err
}

func (p Project) writeMessage(ctx context.Context, w Work) (string, error) {
	files, err := p.Stat(ctx, Diff{From: w.Base, To: w.Commit})
	if err != nil {
		return "", err
	}
	history, err := p.recentCommits(ctx, w.Base)
	if err != nil {
		return "", err
	}
	agents, err := p.agentSubjects(ctx, w.Base, w.Commit)
	if err != nil {
		return "", err
	}
	// Secrets are masked first, since one that has been wrapped or broken up is no longer found.
	mask := secret.New(p.environ()).Mask
	w.Goal, w.Summary = mask(w.Goal), mask(w.Summary)
	for i, s := range agents {
		agents[i] = mask(s)
	}
	subject, holdsGoal := styleOf(history).subjectFor(w.Goal, agents, files)

	var body []block
	if !holdsGoal {
		body = blocksOf(text.Clip(w.Goal, maxAccount))
	}
	account := blocksOf(text.Clip(w.Summary, maxAccount))
	if len(account) == 0 && len(agents) > 1 {
		for _, s := range agents {
			account = append(account, block{listItem, s})
		}
	}
	body = append(body, account...)

	// The message always ends with this list, so git reads none of the agent's lines as a trailer.
	facts := []block{{listItem, changedFiles(files)}}
	for _, line := range w.Evidence {
		facts = append(facts, block{listItem, oneLine(mask(line))})
	}
	parts := []string{subject}
	if len(body) > 0 {
		parts = append(parts, joinBlocks(body, block.plain))
	}
	return strings.Join(append(parts, joinBlocks(facts, block.plain)), "\n\n") + "\n", nil
}

func changedFiles(files []FileChange) string {
	var paths []string
	for _, f := range files {
		paths = append(paths, oneLine(f.Path))
	}
	total := Totals(files)
	return fmt.Sprintf("Changes %s (+%d -%d)", text.ListUpTo(paths, 5), total.Added, total.Deleted)
}
