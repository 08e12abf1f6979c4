package cli

import (
	"io"
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/api"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/text"
)

func (a *app) memory() *cobra.Command {
	show := a.command("show [NAME] [VERSION]", "Print the memory, or an earlier version", "rondo memory show nightly-review",
		func(args []string) error {
			m, err := a.onVersion(api.Memory, args)
			if err != nil {
				return err
			}
			if !m.On {
				a.tell("Memory is off, so runs neither read nor write this.")
			} else if m.Text == "" {
				a.tell("The memory is empty.")
			}
			return a.print(m, func() { a.out.raw(m.Text) })
		})
	edit := a.command("edit [NAME]", "Edit the memory in $VISUAL or $EDITOR", "rondo memory edit nightly-review", func(args []string) error {
		m, err := a.onVersion(api.Memory, args)
		if err != nil {
			return err
		}
		return editText(m.Text, func(path string) error {
			file, err := os.Open(path)
			if err != nil {
				return err
			}
			defer file.Close()
			return a.setMemory(args[0], file, &m.Number)
		})
	})
	set := a.command("set [NAME]", "Replace the memory with standard input", "rondo memory set nightly-review < notes.md",
		func(args []string) error {
			if interactive() {
				a.tell("Type the memory, and end with Ctrl+D.")
			}
			return a.setMemory(args[0], os.Stdin, nil)
		})
	restore := a.command("restore [NAME] [VERSION]", "Bring back the previous version, or any",
		"rondo memory restore nightly-review\nrondo memory restore nightly-review 3", func(args []string) error {
			return a.remembered(a.onVersion(api.RestoreMemory, args))
		})
	return family("memory", "Read and edit what a scheduled loop remembers", show, edit, set, a.memoryLog(), restore,
		a.memorySwitch("on", "Have runs read and write the memory"), a.memorySwitch("off", "Keep the memory, but have no run read or write it"))
}

func (a *app) onVersion(op api.Op[ops.MemoryQuery, ops.Memory], args []string) (ops.Memory, error) {
	q := ops.MemoryQuery{Ref: a.ref(args[0])}
	if len(args) > 1 {
		q.Version, _ = strconv.Atoi(args[1])
		if q.Version < 1 {
			return ops.Memory{}, fault.Invalid("version", "%q is not a version's number; `rondo memory log %s` lists them", args[1], args[0])
		}
	}
	return call(a, op, q)
}

func (a *app) setMemory(name string, from io.Reader, base *int) error {
	// Twice the limit leaves room for line ends that are dropped; the rules refuse what is over.
	text, err := io.ReadAll(io.LimitReader(from, 2*loop.MaxMemory+4))
	if err != nil {
		return err
	}
	return a.remembered(call(a, api.SetMemory, api.MemoryText{Target: a.lend(name), Text: string(text), Base: base}))
}

func (a *app) remembered(m ops.Memory, err error) error {
	if err != nil {
		return err
	}
	return a.print(m, func() {
		a.out.line(plain.f("The memory is at version %d.", m.Number), dim.f("  %s", text.Facts(m.Note, when(!m.On, "it is switched off"))))
	})
}

func (a *app) memorySwitch(position, short string) *cobra.Command {
	return a.command(position+" [NAME]", short, "rondo memory "+position+" nightly-review", func(args []string) error {
		m, err := call(a, api.SwitchMemory, api.MemorySwitch{Ref: a.ref(args[0]), On: position == "on"})
		if err != nil {
			return err
		}
		return a.print(m, func() { a.out.line(plain.f("Memory is %s.", position)) })
	})
}

func (a *app) memoryLog() *cobra.Command {
	return a.command("log [NAME]", "List every version, with its author and what it changed", "rondo memory log nightly-review",
		func(args []string) error {
			q, all := ops.MemoryQuery{Ref: a.ref(args[0])}, []ops.MemoryChange{}
			for {
				page, err := call(a, api.MemoryLog, q)
				if err != nil {
					return err
				}
				for _, change := range page {
					q.Version = change.Number - 1
					if a.json {
						all = append(all, change)
						continue
					}
					a.out.line(bold.f("Version %d", change.Number),
						dim.f("  %s", text.Facts(change.Author, change.At.Local().Format("2 Jan 2006 15:04"), change.Note)))
					a.out.hunks("  ", change.Diff)
					a.out.line()
				}
				if len(page) == 0 {
					a.tell("Nothing has been remembered yet.")
				}
				if q.Version == 0 {
					return a.print(all, func() {})
				}
			}
		})
}
