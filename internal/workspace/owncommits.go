package workspace

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/rondo/rondo/internal/git"
)

// ownCommits is what the commits that an agent made on its checked-out branch say.
// A snapshot takes the content of files from the folder, never from these commits.
type ownCommits struct {
	// message holds their messages, oldest first. It is empty if there are none.
	message string
	// added and removed hold the paths that they start and stop tracking.
	added, removed []string
}

// The limits on what is kept of an agent's messages.
const (
	maxOwnCommits = 200
	maxSubject    = 200
	maxOneMessage = 4 << 10
	maxMessage    = 16 << 10
)

// ownCommits reads the agent's commits since the one that it was given.
func (w *Workspace) ownCommits(ctx context.Context, root *os.Root, given string) (ownCommits, error) {
	head := agentRefs{root}.head()
	if head == "" || head == given {
		return ownCommits{}, nil
	}
	repo, remove, err := w.agentObjects(root)
	defer remove()
	if err != nil {
		return ownCommits{}, err
	}
	own, err := w.readOwnCommits(ctx, repo, given, head)
	if git.ExitCode(err) > 0 || errors.Is(err, git.ErrMissing) {
		// The agent has damaged its repository, or started a new one. Its files are still saved.
		return own, nil
	}
	return own, err
}

func (w *Workspace) readOwnCommits(ctx context.Context, repo git.Repo, given, head string) (own ownCommits, err error) {
	out, err := repo.Run(ctx, "rev-list", "--reverse", "--topo-order", "--no-merges", head, "^"+given)
	if err != nil {
		return own, err
	}
	// Commits that the project has were merged by the agent, and not made by it.
	ids, err := w.private.repo.Missing(ctx, strings.Fields(out))
	if err != nil || len(ids) == 0 {
		return own, err
	}
	commits, err := repo.ReadCommits(ctx, ids[:min(len(ids), maxOwnCommits)]...)
	if err != nil {
		return own, err
	}
	var messages []string
	for _, c := range commits {
		messages = append(messages, cleanMessage(c.Message, maxOneMessage))
	}
	own.message = cleanMessage(strings.Join(messages, "\n\n"), maxMessage)

	start, err := repo.Run(ctx, "merge-base", given, head)
	if err != nil {
		return own, err
	}
	changes, err := repo.Changes(ctx, start, head)
	for _, c := range changes {
		switch {
		case c.OfSubmodule() || !isPlainPath(c.New.Path):
		case c.Old.Removed():
			own.added = append(own.added, c.New.Path)
		case c.New.Removed():
			own.removed = append(own.removed, c.New.Path)
		}
	}
	return own, err
}

// untrackedByAgent returns the files that the agent's commits removed and that are still in the
// folder, as after "git rm --cached". One that it has written again is new work, unless it is ignored.
func (w *Workspace) untrackedByAgent(ctx context.Context, root *os.Root, own ownCommits) (pathSet, error) {
	// On a disk that ignores case, the old name of a file that was renamed from "a" to "A" is still found.
	var renamed pathSet
	if w.private.ignoresCase {
		renamed = newPathSet(own.added).lowered()
	}
	var untracked, rewritten []string
	for _, p := range own.removed {
		stamp := stampOf(w.dir + "/" + p)
		switch {
		case stamp.inode == 0 || isNotes(p) || !throughFolders(root, p):
		case time.Unix(stamp.changed.Unix()).Before(w.record.Written) || renamed.has(strings.ToLower(p)):
			untracked = append(untracked, p)
		default:
			rewritten = append(rewritten, p)
		}
	}
	ignored, err := w.private.files().Ignored(ctx, rewritten)
	return newPathSet(append(untracked, ignored...)), err
}

// cleanMessage makes untrusted text fit for a commit: valid UTF-8 of at most about limit bytes,
// with no character that controls a terminal, and with a short first line that stands alone.
func cleanMessage(text string, limit int) string {
	text = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp)) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(text[:min(len(text), limit)], ""))
	subject, body, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if letters := []rune(subject); len(letters) > maxSubject {
		subject = string(letters[:maxSubject])
	}
	return strings.TrimSpace(subject + "\n\n" + strings.TrimLeft(body, "\n"))
}

// isPlainPath reports whether a path that an agent chose stays inside a folder, and out of any .git.
func isPlainPath(path string) bool {
	return !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return name == "" || name == "." || name == ".." || strings.EqualFold(name, ".git")
	})
}
