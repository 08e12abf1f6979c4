package isolated

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/results"
)

// goFile is the declarations of a test file, by their text.
type goFile struct {
	// header is all that comes before them: the build constraints and the package's name.
	header       string
	texts, tests []string
	declarations map[string]ast.Decl
}

// goTests returns the tests of one file, or their whole package if the edit can matter to its other files.
// Each package has a process of its own, and none can import another's tests.
func goTests(dir, original, edited string) []results.ID {
	whole := []results.ID{{File: dir}}
	was, readBefore := parseGo(original)
	is, readAfter := parseGo(edited)
	if !readBefore || !readAfter || original != "" && edited != "" && was.header != is.header {
		return whole
	}
	for _, text := range differing(was.texts, is.texts) {
		declaration, isOld := was.declarations[text]
		if !isOld {
			declaration = is.declarations[text]
		}
		// Other files may use a helper that was there before. One that is new, they do not, or they would not have built.
		if isOld && !isTest(declaration) && !isImport(declaration) || runsUncalled(declaration) || writesOutside(declaration) {
			return whole
		}
	}
	tests := []results.ID{}
	for _, name := range slices.Concat(was.tests, is.tests) {
		tests = append(tests, results.ID{File: dir, Name: name})
	}
	return tests
}

func parseGo(source string) (_ goFile, ok bool) {
	f := goFile{declarations: map[string]ast.Decl{}}
	if source == "" {
		return f, true
	}
	parsed, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return f, false
	}
	f.header = source[:parsed.Name.End()-parsed.FileStart]
	for _, declaration := range parsed.Decls {
		text := source[declaration.Pos()-parsed.FileStart : declaration.End()-parsed.FileStart]
		f.texts = append(f.texts, text)
		f.declarations[text] = declaration
		if function, ok := declaration.(*ast.FuncDecl); ok && isTest(function) {
			f.tests = append(f.tests, function.Name.Name)
		}
	}
	return f, true
}

func isTest(declaration ast.Decl) bool {
	function, ok := declaration.(*ast.FuncDecl)
	return ok && function.Recv == nil && function.Name.Name != "TestMain" &&
		slices.ContainsFunc([]string{"Test", "Example", "Fuzz", "Benchmark"}, func(start string) bool {
			return strings.HasPrefix(function.Name.Name, start)
		})
}

func isImport(declaration ast.Decl) bool {
	general, ok := declaration.(*ast.GenDecl)
	return ok && general.Tok == token.IMPORT
}

// runsUncalled reports whether a declaration can take effect although no old test names it. A method can, through
// an interface, and so can a name that hides one of Go's own.
func runsUncalled(declaration ast.Decl) (runs bool) {
	special := func(name *ast.Ident) bool {
		return name.Name == "init" || name.Name == "TestMain" || types.Universe.Lookup(name.Name) != nil
	}
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.FuncDecl:
			runs = special(node.Name) || node.Recv != nil
			return false
		case *ast.ImportSpec:
			runs = runs || node.Name != nil && node.Name.Name == "_"
		case *ast.ValueSpec:
			runs = runs || slices.ContainsFunc(node.Names, special)
		case *ast.TypeSpec:
			runs = runs || special(node.Name)
		case *ast.CallExpr:
			runs = true
		}
		return true
	})
	return runs
}

// writesOutside reports whether a declaration assigns to a variable that it does not declare, or sets the environment.
func writesOutside(declaration ast.Decl) (writes bool) {
	local := map[string]bool{"_": true}
	declare := func(names ...*ast.Ident) {
		for _, name := range names {
			local[name.Name] = true
		}
	}
	assign := func(operator token.Token, targets ...ast.Expr) {
		for _, target := range targets {
			name := variableOf(target)
			local[name] = local[name] || operator == token.DEFINE
			writes = writes || target != nil && !local[name]
		}
	}
	ast.Inspect(declaration, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			declare(node.Names...)
		case *ast.ValueSpec:
			declare(node.Names...)
		case *ast.AssignStmt:
			assign(node.Tok, node.Lhs...)
		case *ast.RangeStmt:
			assign(node.Tok, node.Key, node.Value)
		case *ast.IncDecStmt:
			assign(node.Tok, node.X)
		case *ast.SelectorExpr:
			writes = writes || slices.Contains([]string{"os.Setenv", "os.Unsetenv", "os.Chdir"}, types.ExprString(node))
		}
		return true
	})
	return writes
}

// variableOf returns the first name in an expression such as a.b[i].c.
func variableOf(target ast.Expr) (name string) {
	if target != nil {
		ast.Inspect(target, func(node ast.Node) bool {
			if ident, ok := node.(*ast.Ident); ok && name == "" {
				name = ident.Name
			}
			return name == ""
		})
	}
	return name
}
