package command

import (
	"context"
	"fmt"
	"io"
	"maps"
	"path"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/rondo/rondo/internal/git"
)

// root stands for the top of the tree that a command runs in.
const root = "/<project>"

// shell is a shell line being followed. Nothing in it is ever run.
type shell struct {
	*reader
	from        Line
	place       Place
	byBuildTool bool
	dir         string
	vars        map[string]string
	// outputChecked is set where a command's output is examined, as in "$(./app)".
	// Such a program is more likely to be the code under test than a test.
	outputChecked bool
}

func (s shell) run(ctx context.Context, line string) error {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err == nil {
		s.subshell(ctx, file.Stmts...)
	}
	return err
}

func (s shell) subshell(ctx context.Context, stmts ...*syntax.Stmt) {
	s.vars = maps.Clone(s.vars)
	for _, stmt := range stmts {
		syntax.Walk(stmt, func(node syntax.Node) bool { return s.visit(ctx, node) })
	}
}

func (s *shell) visit(ctx context.Context, node syntax.Node) (descend bool) {
	inner := *s
	switch n := node.(type) {
	case *syntax.Subshell:
		inner.subshell(ctx, n.Stmts...)
		return false
	case *syntax.CmdSubst:
		inner.outputChecked = true
		inner.subshell(ctx, n.Stmts...)
		return false
	case *syntax.ProcSubst:
		inner.outputChecked = true
		inner.subshell(ctx, n.Stmts...)
		return false
	case *syntax.BinaryCmd:
		if n.Op == syntax.Pipe && s.place != InLine {
			inner.outputChecked = true
			inner.subshell(ctx, n.X)
			s.subshell(ctx, n.Y)
			return false
		}
	case *syntax.Assign:
		if n.Name != nil && n.Value != nil {
			s.vars[n.Name.Value] = strings.Join(s.fields(n.Value), " ")
		}
	case *syntax.ForClause:
		if each, ok := n.Loop.(*syntax.WordIter); ok {
			for _, item := range append(s.fields(each.Items...), "$") {
				// Items that are no paths are all alike, so a long count costs one pass.
				if file := s.resolve(item); !s.HasFile(file) && !s.HasFolder(file) && !strings.Contains(item, "*") {
					item = "$"
				}
				s.vars[each.Name.Value] = item
				if s.firstVisit(fmt.Sprint("for", s.from, s.vars, n.Pos()), item, s.dir) {
					inner.subshell(ctx, n.Do...)
				}
			}
			return false
		}
	case *syntax.Redirect:
		for _, word := range s.fields(n.Word) {
			switch n.Op {
			case syntax.RdrIn:
				s.name(word)
			case syntax.RdrOut, syntax.AppOut, syntax.RdrAll:
				s.writes(word)
			default: // It names no file.
			}
		}
	case *syntax.CallExpr:
		s.call(ctx, s.fields(n.Args...))
	}
	return true
}

// maxWord bounds a variable, since assignments that double it could fill the memory.
const maxWord = 1 << 12

// fields expands words as far as can be done without running anything. Globs
// stay as they are, and a word that cannot be known holds a "$".
func (s *shell) fields(words ...*syntax.Word) []string {
	config := &expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "PWD" {
				return s.dir
			}
			return s.vars[name][:min(maxWord, len(s.vars[name]))]
		}),
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "$", nil },
		CmdSubst: func(w io.Writer, n *syntax.CmdSubst) error {
			_, err := io.WriteString(w, s.output(n))
			return err
		},
	}
	var all []string
	for _, word := range words {
		fields, err := expand.Fields(config, word)
		if err != nil {
			fields = []string{"$"}
		}
		all = append(all, fields...)
	}
	return all
}

// output gives the output of the few commands that scripts use to find folders, and "$" for any other.
func (s *shell) output(n *syntax.CmdSubst) string {
	if len(n.Stmts) != 1 {
		return "$"
	}
	call, ok := n.Stmts[0].Cmd.(*syntax.CallExpr)
	if !ok {
		return "$"
	}
	switch args := s.fields(call.Args...); {
	case len(args) == 2 && args[0] == "dirname":
		return path.Dir(args[1])
	case len(args) == 1 && args[0] == "pwd":
		return s.dir
	case strings.Join(args, " ") == "git rev-parse --show-toplevel":
		return root
	}
	return "$"
}

func (s *shell) abs(word string) string {
	if path.IsAbs(word) {
		return path.Clean(word)
	}
	return path.Join(s.dir, word)
}

// resolve returns the path in the project that a word stands for, or "".
func (s *shell) resolve(word string) string {
	file, inside := strings.CutPrefix(s.abs(word), root+"/")
	if !inside || word == "" || strings.ContainsAny(file, "$\n") {
		return ""
	}
	return file
}

// name notes a word that may be a path, a glob, or a test within a file.
func (s *shell) name(word string) {
	if path.IsAbs(word) && s.place == InLine {
		s.Absolute = append(s.Absolute, Mention{From: s.from, Path: path.Clean(word)})
	}
	word, _, _ = strings.Cut(strings.TrimSuffix(word, "/..."), "::")
	if file, line, ok := strings.Cut(word, ":"); ok && strings.Trim(line, "0123456789:") == "" {
		word = file
	}
	if file := s.resolve(word); file != "" {
		s.Mentions = append(s.Mentions, s.mention(file))
	}
}

func (s *shell) writes(word string) { s.Written[s.resolve(word)] = true }

// script notes a file that is run, and follows it if it is a shell script.
func (s *shell) script(ctx context.Context, word string, byShell bool) {
	file := s.resolve(word)
	if file == "" {
		s.name(word)
		return
	}
	inPackage := strings.TrimPrefix(path.Join(root, file), s.dir+"/")
	decides := !s.outputChecked && (s.place == InLine || s.place == InRecipe && !InSources(file) && !InSources(inPackage))
	m := s.mention(file)
	m.IsScript = decides && s.place == InLine && !isLauncher(file)
	m.Decides = decides || ServesChecks(file)
	s.Mentions = append(s.Mentions, m)
	if !s.firstVisit("script", file, s.dir) {
		return
	}
	text := s.read(ctx, file)
	if s.files[file].Mode == git.ModeSymlink {
		s.script(ctx, path.Join(root, path.Dir(file), text), byShell)
		return
	}
	line, _, _ := strings.Cut(text, "\n")
	if byShell || oneOf(path.Ext(file), ".sh .bash") || strings.HasPrefix(line, "#!") && strings.Contains(line, "sh") {
		self := path.Join(root, file)
		vars := map[string]string{"0": self, "BASH_SOURCE": self}
		inner := shell{reader: s.reader, from: s.from, place: InScript, byBuildTool: s.byBuildTool, dir: s.dir, vars: vars}
		// A script that does not parse is sealed all the same; it is only not followed.
		_ = inner.run(ctx, text)
	}
}

// recipe follows a line that a build tool runs in a folder.
func (s *shell) recipe(ctx context.Context, dir, line string) {
	inner := shell{reader: s.reader, from: s.from, place: InRecipe, byBuildTool: true, dir: dir, vars: map[string]string{}}
	_ = inner.run(ctx, line)
}

func (s *shell) mention(file string) Mention {
	return Mention{From: s.from, Place: s.place, Path: file, First: s.calls == 0, ByBuildTool: s.byBuildTool}
}
