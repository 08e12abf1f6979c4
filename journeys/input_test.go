package journeys

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/ops"
	"github.com/rondo/rondo/internal/rondotest"
	"github.com/rondo/rondo/internal/spec"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const (
		settings = "agent: mine\nagents:\n  mine: \"cmd:touch new\"\n"
		loopFile = "---\npermission: edits\nbuild-time: 90s\ncheck:\n  - run: test -e new\n    feedback: sentence\n---\nAñadir el " +
			"menú.\n\nAnd more.\n"
	)
	crlf := strings.NewReplacer("\n", "\r\n").Replace
	d := rondotest.New(t, nil)
	read := func(save func(string) string) spec.Spec {
		d.Write("state/config.yaml", save(settings))
		var got ops.Detail
		d.JSON(&got, 0, "until", "-f", d.Write("my göal.md", save(loopFile)))
		d.Rondo(0, "rm", got.Slug, "--yes")
		d.Rondo(0, "server", "stop")
		return got.Spec
	}
	want := read(strings.Clone)
	for name, save := range map[string]func(string) string{
		"CRLF":        crlf,
		"BOM":         func(s string) string { return "\ufeff" + s },
		"blank lines": func(s string) string { return crlf("\ufeff\n  \n" + s) },
		"letter case": strings.NewReplacer("edits", "Edits", "sentence", "SENTENCE", "90s", "90S").Replace,
		"UTF-16": func(s string) string {
			s, _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf(s))
			return s
		},
	} {
		if diff := cmp.Diff(want, read(save)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}

	d.Write("wrong.md", crlf("\ufeff\n---\ncheck: [x]\nmax-iteration: 3\n---\nGoal\n"))
	refuses(t, d, "rondo until -f ../wrong.md", "wrong.md, line 4", "max-iterations")
	d.Write("state/config.yaml", crlf("\ufeff\nagent: claude\nnotises: {}\n"))
	refuses(t, d, "rondo until x --check false", "config.yaml, line 3", "notices")
}

// refuses runs a shell line that must exit 2, saying all of the words.
func refuses(t *testing.T, d rondotest.Fixture, line string, words ...string) {
	t.Helper()
	said := d.Sh(line + " 2>&1; echo exit $?")
	for _, word := range append(words, "exit 2") {
		if !strings.Contains(said, word) || len(said) > 1000 {
			t.Errorf("%.80s: want %q in a short message, got %.1200s", line, word, said)
		}
	}
}

func TestPathsWithSpacesAndAccents(t *testing.T) {
	w, err := rondotest.At(filepath.Join(t.TempDir(), `mes données (l'été) [1] 100% $x #?`))
	if err != nil {
		t.Fatal(err)
	}
	d := rondotest.Fixture{World: w, T: t}
	defer d.Rondo(0, "server", "stop")
	d.Write("project/tests/la réponse.sh", `test "$(cat 'sous dossier/é')" = 42 -a -e 'clé privée'`)
	d.Write("project/sous dossier/é", "0\n")
	d.Write("project/.gitignore", "clé privée\n")
	d.Write("project/clé privée", "")
	d.Sh("git init -q && git add -A && git commit -qm first")
	d.Write("project/.git/hooks/pre-commit", "#!/bin/sh\ntest -e 'tests/la réponse.sh'\n")

	d.Rondo(0, "-C", "sous dossier", "until", "Où ça", "--check", "sh 'tests/la réponse.sh'", "--copy", "clé privée", "--writable", "../out",
		"--folder", ".", "--agent", `cmd:test ! -e tests && rondo tool loop_status && echo 42 > 'sous dossier/é'`)
	d.Sh(`cd "$(rondo open 'Où ça')" && touch 'à moi' && rondo recheck ou-ca -C "$OLDPWD"`)
	d.Rondo(0, "approve", "ou-ca")
	d.Sh(`sh 'tests/la réponse.sh' && test -e 'à moi'`)
	d.Rondo(0, "schedule", "manual", "Été", "--agent", "cmd:echo vu > .rondo/MEMORY.md")
	d.Rondo(0, "run", "ete")
	if got := d.Rondo(0, "memory", "show", "ete"); got != "vu" {
		t.Errorf("memory: %q", got)
	}
}

func TestInputAtAndPastItsLimit(t *testing.T) {
	d := rondotest.New(t, nil)
	text := func(name string, n int) { d.Write(name, strings.Repeat("x", n)) }
	out := filepath.Join(d.Root, "out")

	// No argument can be this long, so the prompt must go by stdin, which must end.
	text("goal.md", spec.MaxGoal)
	d.Rondo(0, "until", "-f", "../goal.md", "--name", "long", "--check", "test -e new", "--writable", out, "--agent",
		"cmd:cat > "+out+"/prompt; touch new")
	d.Sh("grep ^xxx ../out/prompt | tr -d '\\n' | cmp ../goal.md")
	d.Rondo(0, "note", "long", strings.Repeat("é", spec.MaxNote))
	d.Rondo(0, "schedule", "manual", "Look", "--agent", "cmd:true")
	text("memory", loop.MaxMemory)
	d.Sh("rondo memory set look < ../memory")

	text("goal.md", spec.MaxGoal+1)
	text("note", spec.MaxNote+1)
	text("text", spec.MaxText+1)
	text("memory", loop.MaxMemory+1)
	d.Sh("truncate -s 1T ../huge.md")
	for line, limit := range map[string]string{
		`rondo until -f ../goal.md --check false --agent cmd:true`:           "limit is 200000",
		`rondo until -f ../huge.md --check false --agent cmd:true`:           "256 KiB",
		`rondo until -f /dev/zero --check false --agent cmd:true`:            "not a regular file",
		`rondo until x --check "$(cat ../note)" --agent cmd:true`:            "limit is 10000",
		`rondo until x --check false --agent cmd:true --name $(cat ../note)`: "limit is 100",
		`rondo until x --check false --agent "cmd:$(cat ../text)"`:           "limit is 10000",
		`rondo until x --agent cmd:true $(yes -- --judge=x | head -501)`:     "limit is 500",
		`rondo note long $(cat ../note)`:                                     "limit is 10000",
		`rondo show $(cat ../note)`:                                          "no loop",
		`rondo schedule manual $(cat ../text) --agent cmd:true`:              "limit is 20000",
		`rondo next $(cat ../note)`:                                          "500",
		`rondo memory set look < ../memory`:                                  "64 KiB",
		`rondo memory set look < /dev/zero`:                                  "64 KiB",
	} {
		refuses(t, d, line, limit)
	}
	var loops []loop.View
	d.JSON(&loops, 0, "ls")
	if len(loops) != 2 {
		t.Errorf("a refusal left a loop behind: %d", len(loops))
	}
}
