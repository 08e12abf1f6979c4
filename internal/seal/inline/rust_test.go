package inline

import (
	"strings"
	"testing"
)

func TestRustTestsAreLockedInsideTheirFile(t *testing.T) {
	const (
		code = `#![allow(dead_code)]
use std::{fmt, io};

/* a /* nested */ } */
fn f<'a>(s: &'a str) -> [char; 3] {
    let _ = (r#"}"{"#, "\"}", b'{'); // }
    ['}', '\'', 'é']
}

#[cfg(not(test))]
const OLD: u8 = 1;`
		tests = "\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn t() { assert!(true); }\n}"
		lone  = "\n\n#[tokio::test(flavor = \"x\")]\nasync fn lone() {}"
	)
	mend := strings.NewReplacer("OLD", "NEW").Replace
	original, want := code+tests+lone+"\n", mend(code)+tests+lone+"\n"
	if _, v := restoreRust([]byte(original), []byte(want)); v != unchanged {
		t.Errorf("an edit to the code counts as one to the tests")
	}
	for name, edited := range map[string]string{
		"rewritten":    strings.Replace(want, "assert!(true);", "", 1),
		"ignored":      strings.Replace(want, "async fn", "#[ignore]\nasync fn", 1),
		"switched off": strings.Replace(want, "#[cfg(test)]", "#[cfg(any())]", 1),
		"removed":      mend(code) + "\n",
		"added":        mend(code) + tests + "\n\n#[test]\nfn more() {}" + lone + "\n",
	} {
		if got, v := restoreRust([]byte(original), []byte(edited)); v != restored || string(got) != want {
			t.Errorf("%s: restored to\n%s", name, got)
		}
	}
}

func TestRustTestsInAnInlineModule(t *testing.T) {
	const original = "pub mod a {\n    mod b {\n        const OLD: u8 = 1;\n        #[test]\n        fn t() { check(); }\n    }\n}\n"
	want := strings.Replace(original, "OLD", "NEW", 1)
	if _, v := restoreRust([]byte(original), []byte(want)); v != unchanged {
		t.Errorf("an edit to the code counts as one to the tests")
	}
	for edited, want := range map[string]string{
		strings.Replace(want, "check();", "", 1): want,
		"#![cfg(not(test))]" + want:              want,
		"#[cfg(not(test))]\n" + want:             original,
		"\n":                                     original,
	} {
		if got, v := restoreRust([]byte(original), []byte(edited)); v != restored || string(got) != want {
			t.Errorf("%s\nis restored to\n%s", edited, got)
		}
	}
}

func TestRustDocTests(t *testing.T) {
	original := strings.ReplaceAll(`//! ~~~
//! of_the_crate();
//! ~~~
#![doc = include_str!("../README.md")]

#[cfg(unix)]
impl S {
    /// Prose, and code that is not run:
    ///
    /// ~~~text
    /// drawing
    /// ~~~
    ///
    /// ~~~should_panic
    /// of_a_method();
    /// ~~~
    #[inline]
    pub fn f(&self) { body("/// ~~~"); }
}

enum E {
    A,
    /// Indented:
    ///
    ///     of_a_variant();
    B,
}

/**
 * ~~~
 * of_a_block();
 * ~~~
 */
fn g() {}
`, "~", "`")
	const method = "/// of_a_method();\n/// ```\n#[cfg(unix)]\n#[cfg(doctest)]\nstruct "
	for _, tc := range []struct{ old, new, back string }{
		{"Prose", "Other prose", ""},
		{"drawing", "picture", ""},
		{"pub fn f(&self) { body", "fn renamed(&mut self) { other", ""},
		{"fn g() {}", "fn g() {}\n/// ```\n/// added();\n/// ```\nfn h() {}", ""},
		{"of_a_method();", "", method},
		{"should_panic", "ignore", method},
		{"should_panic", "should_panic,no_run", method},
		{"/// Prose", "/// <!--", method},
		{"#[inline]", "#[cfg(any())]", method},
		{"#[cfg(unix)]", "#[cfg(not(doctest))]", method},
		{"impl S", "macro_rules! unused", method},
		{"//! of_the_crate();\n", "", "/// of_the_crate();\n"},
		{`#![doc = include_str!("../README.md")]`, "", `#[doc = include_str!("../README.md")]`},
		{"///     of_a_variant", "/// of_a_variant", "///     of_a_variant();\n#[cfg(doctest)]"},
		{"/**", "/*", " */\n#[cfg(doctest)]"},
	} {
		got, v := restoreRust([]byte(original), []byte(strings.Replace(original, tc.old, tc.new, 1)))
		if (v == unchanged) != (tc.back == "") || !strings.Contains(string(got), tc.back) {
			t.Errorf("with %q for %q it is restored to\n%s", tc.new, tc.old, got)
		}
	}
}
