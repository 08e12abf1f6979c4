package github

import (
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/loop"
)

// commentNode is a comment on the whole request, a review, or a comment on some lines.
type commentNode struct {
	ID, URL, Body, State, AuthorAssociation string
	Author                                  struct {
		Login string
		Type  string `json:"__typename"`
	}
	ViewerDidAuthor, IsMinimized, AuthorCanPushToRepository bool
}

type threadNode struct {
	ID, Path   string
	Line       int
	IsResolved bool
	Comments   page[commentNode]
}

// silent reports whether a comment asks for nothing: it is empty, hidden, a draft, or a review that approves or was dismissed.
func (n commentNode) silent() bool {
	return strings.TrimSpace(n.Body) == "" || n.IsMinimized || slices.Contains([]string{"PENDING", "APPROVED", "DISMISSED"}, n.State)
}

// Rondo posts under the person's login, so its answers end with a mark that GitHub does not show. The mark lists
// the comments that are answered, so that none is answered twice whatever becomes of the loop.
const markStart, markEnd = "<!-- rondo answers ", " -->"

var mark = regexp.MustCompile(`\n` + markStart + `([^\n>]+)` + markEnd + `\s*$`)

// ReadDiscussion fills in the threads. Only those who have reviewed the request, and the repository's
// owner, are marked as writers so far: a comment's authorAssociation does not tell who can push.
func (r *Request) ReadDiscussion(ctx context.Context) error {
	nodes, err := r.readThreads(ctx)
	if err != nil {
		return err
	}
	answered, writers := map[string]bool{}, map[string]bool{}
	for _, thread := range nodes {
		for _, n := range thread.Comments.Nodes {
			if n.Author.Type == "User" && (n.AuthorCanPushToRepository || n.AuthorAssociation == "OWNER") {
				writers[n.Author.Login] = true
			}
			// Anyone can write a mark, so only the person's own says that a comment needs no answer.
			if m := mark.FindStringSubmatch(n.Body); m != nil && n.ViewerDidAuthor {
				for id := range strings.FieldsSeq(m[1]) {
					answered[id] = true
				}
			}
		}
	}
	r.Threads = nil
	for _, node := range nodes {
		thread := loop.Thread{ID: node.ID, Path: node.Path, Line: node.Line, Resolved: node.IsResolved}
		for _, n := range slices.DeleteFunc(node.Comments.Nodes, commentNode.silent) {
			thread.Comments = append(thread.Comments, loop.Comment{
				ID: n.ID, URL: n.URL, Author: n.Author.Login, Body: mark.ReplaceAllString(n.Body, ""),
				Bot: n.Author.Type == "Bot", Writer: n.Author.Type == "User" && writers[n.Author.Login], Mine: n.ViewerDidAuthor,
				ByRondo: mark.MatchString(n.Body), Answered: answered[n.ID],
			})
		}
		if len(thread.Comments) > 0 {
			r.Threads = append(r.Threads, thread)
		}
	}
	return nil
}

// readThreads returns the threads, and each review and comment on the whole request as a thread of its own.
func (r *Request) readThreads(ctx context.Context) (threads []threadNode, err error) {
	var comments, reviews []commentNode
	v := r.ref.variables()
	for range maxPages {
		data, err := query[struct {
			Repository struct {
				PullRequest struct {
					Comments, Reviews page[commentNode]
					ReviewThreads     page[threadNode]
				}
			}
		}](ctx, r.cli, r.ref.Host, "discussion", v)
		if err != nil {
			return nil, err
		}
		found, more := data.Repository.PullRequest, false
		found.Comments.addTo(&comments, &v.Comments, &more)
		found.Reviews.addTo(&reviews, &v.Reviews, &more)
		found.ReviewThreads.addTo(&threads, &v.Threads, &more)
		if !more {
			for _, n := range slices.Concat(reviews, comments) {
				threads = append(threads, threadNode{Comments: page[commentNode]{Nodes: []commentNode{n}}})
			}
			return threads, nil
		}
	}
	return nil, tooLong("comments")
}

// MarkWriters asks which of these people can push, and marks their comments. GitHub tells that only to one who can.
func (r *Request) MarkWriters(ctx context.Context, logins []string) error {
	if !r.writer {
		return nil
	}
	writers := map[string]bool{}
	for _, login := range logins {
		body, failure := r.cli.call(ctx, r.ref.Host, r.ref.path("collaborators/"+url.PathEscape(login)+"/permission"), "")
		if failure != nil && !failure.refused() {
			return failure
		}
		// The roles maintain and triage are given as write and read.
		var answer struct{ Permission string }
		writers[login] = json.Unmarshal(body, &answer) == nil && (answer.Permission == "admin" || answer.Permission == "write")
	}
	for _, thread := range r.Threads {
		for i, c := range thread.Comments {
			thread.Comments[i].Writer = c.Writer || !c.Bot && writers[c.Author]
		}
	}
	return nil
}

// Answer posts Markdown in answer to some comments of a thread.
func (r *Request) Answer(ctx context.Context, thread string, comments []string, body string) error {
	name, to := "reply", thread
	if thread == "" {
		name, to = "comment", r.id
	}
	body += "\n\n" + markStart + strings.Join(comments, " ") + markEnd
	_, err := query[struct{}](ctx, r.cli, r.ref.Host, name, variables{To: to, Body: body})
	return err
}
