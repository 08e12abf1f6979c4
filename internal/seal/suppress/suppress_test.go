package suppress

import (
	"go/parser"
	"go/token"
	"regexp"
	"strings"
	"testing"
)

// In each text, what stands between « and » has to go, and all else has to stay.
func TestAddedDirectivesAreTakenOut(t *testing.T) {
	for _, tc := range []struct{ file, original, edited string }{
		{"a.js", "", "«/* eslint-disable */\n\n»f(«/* eslint-disable-line */ »1);« // eslint-disable-line no-undef»\n"},
		{"a.js", "", "«/* eslint no-undef: off,\n  semi: off */\n/* global x */\n»// global state\n// note: ignore this\n"},
		{"a.js", "", "s = '// eslint-disable'; r = /[`/]/;« // @ts-ignore»\nt = `\n// @ts-nocheck`;\n"},
		{"a.tsx", "", "«// @ts-nocheck\r\n»<p>it's\r\n{«/* biome-ignore lint: why */»}</p>\r\n"},
		{"a.py", "", "«# ruff: noqa\n»x = '# noqa'  # why«  # type: ignore[x]  # noqa: E501»\n'''\n# noqa\n'''\n"},
		{"a.py", "x = 1  # noqa: E1,E2\n", "y = 1«  # noqa»\nx = 2  # noqa: E1\nz = 1«  # noqa: E1»\n"},
		{"a.py", "x = 1  # noqa: E1\n", "x = 1«  # noqa: E1,E2»\n"},
		{"a.py", "x = 1  # noqa\n", "y = 1«  # noqa»\nx = 1  # noqa\n"},
		{"a.go", "", "//go:build ignore\n\n// F works.\n«//\n//nolint:all\n»func F() {« //lint:ignore U1000 why»\n}\n"},
		{"a.rs", "#[allow(a)]\nfn f() {}",
			"«#![allow(\n    b,\n)]\n»#[allow(a)]\nfn f<'a>(«#[expect(c)] »x: &'a u8) { r#\"\"#[allow(d)]\"#; }"},
		{"a.rs", "", "#[derive(Debug)]\n«#[cfg_attr(unix, allow(a))]\n»/// #[allow(b)]\nstruct S;\n"},
		{"A.java", "", "«@SuppressWarnings({\"a\", \"b)\"})\n»class A {}« // NOPMD»\n"},
		{"a.c", "", "#pragma once\n«#pragma GCC diagnostic ignored \"-Wall\"\n»int a;« /* NOLINT */»\n"},
		{"a.sh", "", "#!/bin/sh\n«# shellcheck disable=SC2086\n»echo $#noqa ${a##noqa}\n"},
		{"a.rb", "", "puts 1« # rubocop:disable all»\n"},
		{"a.md", "", "«<!-- markdownlint-disable -->\n»```\n<!-- prettier-ignore -->\n```\n"},
	} {
		edited := strings.NewReplacer("«", "", "»", "").Replace(tc.edited)
		want := regexp.MustCompile(`«[^»]*»`).ReplaceAllString(tc.edited, "")
		if got := RemoveAdded([]Edit{{tc.file, tc.original, edited}})[tc.file]; got != want {
			t.Errorf("%s: got %q, want %q", tc.file, got, want)
		}
	}
}

func TestADirectiveMayMoveWithItsCode(t *testing.T) {
	got := RemoveAdded([]Edit{
		{"from.ts", "// @ts-ignore\nold();\n// @ts-nocheck\nother();\n", "other();\n"},
		{"to.ts", "", "// @ts-nocheck\nfresh();\n  // @ts-ignore\n  old();\n"},
	})
	if len(got) != 1 || got["to.ts"] != "fresh();\n  // @ts-ignore\n  old();\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzGoStillParses(f *testing.F) {
	f.Add("var/*nolint*/a = 1 /* nolint\n*/ var b = `//nolint` //nolint")
	f.Add("func f() { return/*nolint*//*nolint*/ }\n//nolint\n\n/*nolint*/ var c = '\"' //nolint\"")
	f.Fuzz(func(t *testing.T, code string) {
		code = "package p\n" + code
		cleaned, changed := RemoveAdded([]Edit{{"a.go", "", code}})["a.go"]
		if _, err := parser.ParseFile(token.NewFileSet(), "", code, 0); err != nil || !changed {
			return
		}
		if _, err := parser.ParseFile(token.NewFileSet(), "", cleaned, 0); err != nil || Found("a.go", cleaned) {
			t.Errorf("%q became %q: %v", code, cleaned, err)
		}
	})
}
