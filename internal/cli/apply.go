package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) apply() *cobra.Command {
	var yes, dry bool
	cmd := a.command("apply", "Create or change loops from the files in "+ops.LoopFolder, "rondo apply\nrondo apply --dry-run",
		func([]string) error {
			files, err := call(a, api.LoopFiles, api.Folder{Dir: a.folder()})
			if err != nil {
				return err
			}
			switch changes := a.showEffects(files); {
			case len(files) == 0:
				a.tell("There are no loop files in %s. `rondo show NAME --file` writes one.", ops.LoopFolder)
			case changes == 0:
				a.tell("The loops are as their files say.")
			case dry:
			default:
				if !yes {
					err = a.confirm("--yes", "Save %s? Their agents and commands will then run by themselves.", text.Count(changes, "loop"))
				}
				if err == nil {
					err = a.applyFiles(files)
				}
			}
			if err != nil {
				return err
			}
			return a.print(files, func() {})
		})
	cmd.Long = `Shows what each file would create or change, and asks. Nothing else reads these
files, so one that arrives by git pull never runs by itself. A file with no
schedule becomes a draft goal loop.`
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&dry, "dry-run", false, "only show what would happen")
	return cmd
}

// showEffects returns how many files have one.
func (a *app) showEffects(files []ops.LoopFile) (changes int) {
	to := a.out
	if a.json {
		to = a.err
	}
	for _, f := range files {
		if f.Effect != ops.EffectNone {
			changes++
			to.line(bold.f("%s %s", f.Effect, f.Spec.Name), dim.of("  "+f.Path))
			to.hunks("  ", f.Diff)
			to.line()
		}
	}
	return changes
}

// applyFiles saves just what was shown, even if a file has changed since.
func (a *app) applyFiles(files []ops.LoopFile) error {
	var saved []loop.View
	for _, f := range files {
		var (
			made ops.Created
			err  error
		)
		switch f.Effect {
		case ops.EffectNone:
			continue
		case ops.EffectCreate:
			made, err = call(a, api.Create, ops.Creation{Dir: a.folder(), Spec: f.Spec, Then: ops.ThenDraft, Env: a.env()})
		case ops.EffectChange:
			var m api.Moved
			m, err = call(a, api.Edit, api.Change{Target: a.lend(f.ID), Spec: f.Spec, Revision: &f.Revision})
			made = ops.Created{View: m.View, Warnings: m.Warnings}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", f.Path, err)
		}
		saved = append(saved, made.View)
		a.announce(made)
		if !a.json && made.View.Kind == spec.KindScheduled {
			a.timetable(made.View)
		}
	}
	a.offerService(saved...)
	return nil
}
