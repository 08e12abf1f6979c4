package cli

import (
	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/config"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/spec"
)

func (a *app) edit() *cobra.Command {
	var (
		flags      changes
		add, pause bool
	)
	cmd := a.command("edit [NAME]", "Change a loop, by flags or in your editor",
		"rondo edit iso-weeks\nrondo edit iso-weeks --max-iterations 20\nrondo edit iso-weeks --add --check \"go vet ./...\"",
		func(args []string) error {
			d, err := call(a, api.Show, a.ref(args[0]))
			if err != nil {
				return err
			}
			onlyName := len(flags) == 1 && flags[0].flag.name == "name"
			if d.Step != nil && d.Kind != spec.KindScheduled && !onlyName {
				d, err = a.pauseToEdit(d, pause)
				if err != nil {
					return err
				}
			}
			save := func(s spec.Spec) error {
				m, err := call(a, api.Edit, api.Change{Target: a.lend(d.ID), Spec: s, Revision: &d.Revision})
				if err != nil {
					return err
				}
				a.warnOf(m.Warnings)
				return a.print(m.View, func() {
					// Why it halted is what the edit has just answered.
					if v := &m.View; v.State == loop.Halted && v.Reason != loop.ReasonPaused && !v.Reason.AsksPerson() {
						v.Detail = "Edited. Go on with `rondo resume " + v.Slug + "`."
					}
					a.brief(m.View)
					a.checks(m.View.Checks)
				})
			}
			d.Spec = d.Spec.WithoutIgnored()
			if len(flags) == 0 {
				return inEditor(d.Spec, save)
			}
			if err := flags.apply(&d.Spec, !add); err != nil {
				return err
			}
			return save(d.Spec)
		})
	cmd.Long = `With no flags, opens the loop file in $VISUAL or $EDITOR.

A repeatable flag replaces that whole list, unless --add is given; an empty
value, as in --judge '', clears it. A cap is taken off with --max-cost none.`
	flags.declare(cmd, editFlags()...)
	cmd.Flags().BoolVar(&add, "add", false, "add to lists instead of replacing them")
	cmd.Flags().BoolVar(&pause, "pause", false, "if a step is running, halt the loop after it, and then edit")
	return cmd
}

func (a *app) pauseToEdit(d ops.Detail, agreed bool) (ops.Detail, error) {
	if !agreed {
		if err := a.confirm("--pause", "%s cannot be edited during a step. Pause it after this one?", d.Slug); err != nil {
			return d, err
		}
	}
	m, err := call(a, api.Pause, api.Pausing{Target: a.target(d.ID)})
	if err == nil {
		_, err = a.follow(d.ID, m.After)
	}
	if err != nil {
		return d, err
	}
	return call(a, api.Show, a.ref(d.ID))
}

func inEditor(s spec.Spec, save func(spec.Spec) error) error {
	return editText(config.FormatLoop(s), func(path string) error {
		edited, err := config.LoadLoop(path, s.Kind)
		if err != nil {
			return err
		}
		return changes(nil).blameFile(save(edited), path, edited)
	})
}
