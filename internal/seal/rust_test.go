package seal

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
	if _, v := graftRust([]byte(original), []byte(want)); v != same {
		t.Errorf("an edit to the code counts as one to the tests")
	}
	for name, edited := range map[string]string{
		"rewritten":    strings.Replace(want, "assert!(true);", "", 1),
		"ignored":      strings.Replace(want, "async fn", "#[ignore]\nasync fn", 1),
		"switched off": strings.Replace(want, "#[cfg(test)]", "#[cfg(any())]", 1),
		"removed":      mend(code) + "\n",
		"added":        mend(code) + tests + "\n\n#[test]\nfn more() {}" + lone + "\n",
	} {
		if got, v := graftRust([]byte(original), []byte(edited)); v != mended || string(got) != want {
			t.Errorf("%s: restored to\n%s", name, got)
		}
	}
}
