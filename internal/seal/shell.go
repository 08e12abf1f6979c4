package seal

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

// via says where a line of shell is written.
type via int

const (
	direct   via = iota // in the loop itself
	inRecipe            // in a makefile, or the scripts of a package.json
	inScript            // in a script file
)

// shell is a shell line being followed. Nothing in it is ever run.
type shell struct {
	*reach
	from command
	via  via
	dir  string
	vars map[string]string
	// observed is set where a command's output is what gets examined, as in
	// "$(./app)": such a program is more likely under test than a test.
	observed bool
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
		inner.observed = true
		inner.subshell(ctx, n.Stmts...)
		return false
	case *syntax.ProcSubst:
		inner.observed = true
		inner.subshell(ctx, n.Stmts...)
		return false
	case *syntax.BinaryCmd:
		if n.Op == syntax.Pipe && s.via != direct {
			inner.observed = true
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
				if file := s.resolve(item); !s.has(file) && !s.dirs[file] && !strings.Contains(item, "*") {
					item = "$"
				}
				if s.vars[each.Name.Value] = item; s.once(fmt.Sprint("for", s.from, s.vars, n.Pos()), item, s.dir) {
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
			}
		}
	case *syntax.CallExpr:
		s.call(ctx, s.fields(n.Args...))
	}
	return true
}

// Assignments that double a value could otherwise fill the memory.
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

// output knows the few commands by which scripts find their way about.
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
	if path.IsAbs(word) && s.via == direct {
		s.absolute = append(s.absolute, mention{from: s.from, path: path.Clean(word)})
	}
	word, _, _ = strings.Cut(strings.TrimSuffix(word, "/..."), "::")
	if file, line, ok := strings.Cut(word, ":"); ok && strings.Trim(line, "0123456789:") == "" {
		word = file
	}
	if file := s.resolve(word); file != "" {
		s.mentions = append(s.mentions, mention{from: s.from, via: s.via, path: file, first: s.calls == 0})
	}
}

func (s *shell) writes(word string) { s.written[s.resolve(word)] = true }

// script notes a file that is run, and follows it if it is a shell script.
func (s *shell) script(ctx context.Context, word string, byShell bool) {
	file := s.resolve(word)
	if file == "" {
		s.name(word)
		return
	}
	inSources := oneOf(strings.Split(file, "/")[0], "src lib app cmd")
	decides := !s.observed && (s.via == direct || s.via == inRecipe && !inSources)
	s.mentions = append(s.mentions, mention{
		from: s.from, via: s.via, path: file, first: s.calls == 0,
		script: decides && s.via == direct && !isLauncher(file),
		lock:   decides || isHarness(file),
	})
	if !s.once("script", file, s.dir) {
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
		inner := shell{reach: s.reach, from: s.from, via: inScript, dir: s.dir, vars: map[string]string{"0": self, "BASH_SOURCE": self}}
		// A script that does not parse is sealed all the same; it is only not followed.
		_ = inner.run(ctx, text)
	}
}

// recipe follows a line that a build tool runs in a folder.
func (s *shell) recipe(ctx context.Context, dir, line string) {
	_ = shell{reach: s.reach, from: s.from, via: inRecipe, dir: dir, vars: map[string]string{}}.run(ctx, line)
}
