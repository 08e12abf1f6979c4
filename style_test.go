package main

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"testing"
)

// An assignment in a header is easy to miss, and no linter of golangci-lint tells it from a declaration.
func TestNoConditionAssigns(t *testing.T) {
	files := token.NewFileSet()
	err := filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".go" {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments|parser.SkipObjectResolution)
		if err != nil || ast.IsGenerated(file) {
			return err
		}
		for node := range ast.Preorder(file) {
			if s, ok := headerOf(node).(*ast.AssignStmt); ok && s.Tok != token.DEFINE {
				t.Errorf("%s: put this assignment on a line of its own", files.Position(s.Pos()))
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

func headerOf(node ast.Node) ast.Stmt {
	switch n := node.(type) {
	case *ast.IfStmt:
		return n.Init
	case *ast.SwitchStmt:
		return n.Init
	default:
		return nil
	}
}
