package web

import (
	"bytes"
	"net/http"
	"net/url"
	"testing"

	"golang.org/x/net/html"

	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/spec/spectest"
)

// Each setting is put into a form, and must come back from what a browser would send.
func TestEverySettingSurvivesAForm(t *testing.T) {
	for _, kind := range []spec.Kind{spec.KindGoal, spec.KindPipeline, spec.KindScheduled} {
		for _, f := range spec.Fields(kind.Varieties()) {
			want := spectest.With(t, spec.Defaults(kind), f)
			e := editor{Detail: ops.Detail{Spec: want}}
			e.Kind = kind
			r := &request{Request: &http.Request{Form: submitted(t, e)}}
			if got := r.spec(spec.Defaults(kind)); r.err != nil || !got.Equal(want) {
				t.Errorf("the form of a %s loop gives %s as %q, %v", kind, f.Key, f.Get(got), r.err)
			}
		}
	}
}

func submitted(t *testing.T, e editor) url.Values {
	var page bytes.Buffer
	if err := editorForm(e).Render(t.Context(), &page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	form := url.Values{}
	for n := range root.Descendants() {
		name, _ := attribute(n, "name")
		value, _ := attribute(n, "value")
		kind, _ := attribute(n, "type")
		_, checked := attribute(n, "checked")
		_, selected := attribute(n, "selected")
		switch {
		case n.Data == "input" && (kind != "checkbox" || checked):
			form.Add(name, value)
		case n.Data == "textarea" && n.FirstChild != nil:
			form.Add(name, n.FirstChild.Data)
		case n.Data == "option" && selected:
			name, _ = attribute(n.Parent, "name")
			form.Add(name, value)
		}
	}
	return form
}

func attribute(n *html.Node, key string) (string, bool) {
	for _, a := range n.Attr {
		if a.Key == key {
			return a.Val, true
		}
	}
	return "", false
}
