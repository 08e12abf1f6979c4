package web

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/a-h/templ"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/chat"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// editor is a loop's settings as a form. A loop that is not yet saved has no ID.
type editor struct {
	ops.Detail
	projects []project
	agents   []string
}

func (e editor) isNew() bool { return e.ID == "" }

// started reports whether what is hidden, and where the work starts, are fixed.
func (e editor) started() bool { return !e.isNew() && !unstarted(e.View) }

func unstarted(v loop.View) bool { return v.State == loop.Planning || v.State == loop.Queued }

func (e editor) action() string {
	if e.isNew() {
		return either(e.Spec.Guards(), "/loops?guard=1", "/loops")
	}
	return link(e.View, "edit")
}

func openEditor(r *request, d ops.Detail) editor {
	return editor{d, r.catalog().projects, ask(r, api.ShowSettings, api.None{}).Usable}
}

func blankEditor(r *request, spec spec.Spec) editor {
	e := openEditor(r, ops.Detail{Spec: spec})
	e.Kind, e.Project = spec.Kind, cmp.Or(r.text("project"), r.catalog().likelyProject)
	return e
}

// blankSpec is what the form for a new loop starts with. A guard's has one check to fill in.
func (r *request) blankSpec() spec.Spec {
	s := spec.Defaults(r.kind())
	if r.on("guard") {
		s.Check = []spec.Command{{}}
	}
	return s
}

func newLoop(r *request) pageContent {
	e := blankEditor(r, r.blankSpec())
	title := "New " + either(e.Spec.Guards(), "guard", strings.ToLower(kindNames[e.Kind]))
	return pageContent{title, newPage(title, e)}
}

func editLoop(r *request) pageContent {
	d := ask(r, api.Show, r.ref())
	return pageContent{d.Name, editPage(openEditor(r, d))}
}

func create(r *request) string {
	c := ops.Creation{Dir: r.dir(), Spec: r.spec(r.blankSpec()), Then: ops.Then(r.text("then"))}
	preparing := strings.HasPrefix(string(c.Then), "prepare")
	if preparing {
		c.Then = ops.ThenDraft
	}
	made := ask(r, api.Create, c)
	r.warn(made.Warnings)
	if preparing {
		return followButton(r, made.View)
	}
	return link(made.View)
}

// errChangedMeanwhile is shown with a button that saves all the same.
var errChangedMeanwhile = fault.Refused("this was changed elsewhere while you were editing it")

// save changes only the settings that the person edited.
func save(r *request) string {
	d, shown := ask(r, api.Show, r.ref()), original[spec.Spec](r).WithoutIgnored()
	edited := withDefaults(r, d.Project, r.spec(shown))
	merged, conflicts := d.Spec.WithoutIgnored().WithEdits(shown, edited)
	if len(conflicts) > 0 && !r.on("overwrite") {
		r.fail(fmt.Errorf("%s: %w", conflicts[0].Label, errChangedMeanwhile))
	}
	saved := ask(r, api.Edit, api.Change{Target: r.target(), Spec: merged, Revision: &d.Revision})
	r.warn(saved.Warnings)
	return followButton(r, saved.View)
}

// withDefaults gives a cleared field the value that its placeholder promises. To an edit, a blank would mean "as it was".
func withDefaults(r *request, dir string, s spec.Spec) spec.Spec {
	switch {
	case s.Kind != spec.KindScheduled:
		s.From = cmp.Or(s.From, "HEAD")
	case s.From == "", s.TZ == "":
		defaults := ask(r, api.Choices, api.Folder{Dir: dir})
		s.From = cmp.Or(s.From, defaults.MainBranch)
		s.TZ = cmp.Or(s.TZ, defaults.TZ)
	}
	return s
}

// followButton starts, queues or prepares a saved loop, as the button that saved it asks. The loop exists by then,
// so a refusal is shown on the loop's own page and does not keep the form up.
func followButton(r *request, v loop.View) string {
	if r.err != nil {
		return ""
	}
	next, t := link(v), api.Target{Ref: ops.Ref{Name: v.ID}}
	switch r.text("then") {
	case "start":
		ask(r, api.Run, t)
	case "queue":
		ask(r, api.Queue, t)
	case "prepare-alone":
		ask(r, api.Prepare, t)
	case "prepare":
		if c := ask(r, api.OpenChat, chat.Opening{Prepare: v.ID}); r.err == nil {
			next = chatLink(c.Chat)
		}
	}
	r.lateError, r.err = r.err, nil
	return next
}

func remove(r *request) string {
	if left := ask(r, api.Remove, api.Removal{Ref: r.ref(), WithDestination: r.on("with-destination")}).Left; len(left) > 0 {
		r.lateError = fault.Refused("the loop is deleted, but this is left of it: %s", text.List(left))
	}
	return "/"
}

func branches(r *request) templ.Component {
	list := ask(r, api.Branches, api.BranchQuery{Dir: r.dir(), Fetch: r.on("fetch")})
	if r.err != nil {
		r.err = nil // The suggestions are optional, and saving reports what is wrong.
	}
	return branchOptions(where(list, func(name string) bool { return !strings.HasPrefix(name, "rondo/") }), r.on("fetch"))
}

// withChosen adds a value that a list of choices lacks, so that saving keeps it.
func withChosen(choices []string, chosen string) []string {
	if chosen == "" || slices.Contains(choices, chosen) {
		return choices
	}
	return append(slices.Clone(choices), chosen)
}
