package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/project"
)

func (a *app) project() *cobra.Command {
	var name string
	add := a.command("add URL", "Clone a project onto the server", "rondo project add git@example.com:acme/shop.git",
		func(args []string) error {
			clone, err := call(a, api.AddProject, ops.Addition{URL: args[0], Name: name})
			if err != nil {
				return err
			}
			return a.print(clone, func() { a.out.line(plain.f("Added %s. Name it with `-C %[1]s`.", clone.Name)) })
		})
	add.Flags().StringVar(&name, "name", "", "call it `NAME` (default: the last part of the URL)")
	ls := a.command("ls", "List the projects that were added by URL", "rondo project ls", func([]string) error {
		clones, err := call(a, api.AddedProjects, api.None{})
		if err != nil {
			return err
		}
		return a.print(clones, func() {
			var rows [][]span
			for _, c := range clones {
				rows = append(rows, []span{plain.of(c.Name), dim.of(c.URL)})
			}
			a.out.table([]string{"NAME", "URL"}, rows)
		})
	})
	ls.Aliases = []string{"list"}
	return family("project", "Add projects to the server by their git URL", add, ls)
}

// added returns the folder of the added project that the command means, if it
// means one: by name, or from a checkout of the same remote.
func (a *app) added() string {
	_, err := os.Stat(a.dir)
	if err == nil && !remote() {
		return ""
	}
	var origin string
	if p, err := project.Find(a.ctx, a.dir); err == nil {
		origin = project.Locate(p.URL(a.ctx))
	}
	// If this call fails, so will the command's own, which says why.
	clones, _ := call(a, api.AddedProjects, api.None{})
	var dir string
	for _, c := range clones {
		if c.Name == a.dir {
			return c.Dir
		}
		if origin != "" && project.Locate(c.URL) == origin && dir == "" {
			dir = c.Dir
		}
	}
	return dir
}
