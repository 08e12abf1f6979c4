package ops

import (
	"fmt"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/next"
)

// freeSlug numbers a slug that another name has come to, as do any two that
// differ only in signs, or in letters outside the Latin alphabet.
func (o *Ops) freeSlug(project, wanted string) string {
	slug := wanted
	for n := 2; len(o.Loops(func(other *loop.Loop) bool { return other.Project == project && other.Named(slug) })) > 0; n++ {
		slug = fmt.Sprintf("%s-%d", wanted, n)
	}
	return slug
}

// nameFree refuses a name that commands could not tell from another loop's.
func (o *Ops) nameFree(l loop.Loop) error {
	for _, other := range o.Loops(func(other *loop.Loop) bool {
		return other.Project == l.Project && other.ID != l.ID && (other.Slug == l.Slug || other.Named(l.Spec.Name) || l.Named(other.Spec.Name))
	}) {
		return fault.Invalid("name", "this project has a loop called %s already (it is %s); "+
			"choose another name", other.Slug, other.State).Then(next.Remove.To("Or remove that one").On(other.Slug))
	}
	return nil
}
