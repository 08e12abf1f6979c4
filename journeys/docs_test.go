package journeys

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/shell"

	"github.com/rondo/rondo/internal/cli"
	"github.com/rondo/rondo/internal/rondotest"
)

func eachPage(t *testing.T, test func(t *testing.T, path, text string)) {
	pages, _ := filepath.Glob("../docs/*.md")
	for _, path := range append(pages, "../README.md", "../CONTRIBUTING.md", "../CHANGELOG.md") {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		t.Run(filepath.Base(path), func(t *testing.T) { test(t, path, string(text)) })
	}
}

// anyRole is an agent that does the least that its role asks for.
const anyRole = `#!/bin/sh
case $RONDO_ROLE in
build) date +%N >"work-$(date +%N)"; echo 50 >cost; touch passes ;;
prepare) rondo tool configure_loop '{"check": [{"run": "test -e prepared"}]}'; echo 'cp cost prepared' >hint ;;
judge) rondo tool submit_verdict '{"verdicts": [{"check": 1, "pass": true, "reason": "Fine"}]}' ;;
esac
if [ "$RONDO_ROLE" = build ] && [ -e hint ]; then sh hint; fi
echo Done
`

// A page's sh blocks run in order, as one script. A command may end by waiting
// for the person (exit 4), but not in any other failure.
func TestTheManualsCommandsRun(t *testing.T) {
	blocks := regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")
	eachPage(t, func(t *testing.T, _, text string) {
		script := ""
		for _, block := range blocks.FindAllStringSubmatch(text, -1) {
			script += strings.NewReplacer("--agent codex", "--agent scripted").Replace(block[1])
		}
		if script == "" {
			return
		}
		t.Parallel()
		d := rondotest.New(t, map[string]string{"cost": "100\n", "bench.sh": "#!/bin/sh\ncat cost\n", "testdata/holdout/dates": "2027-W01\n"})
		d.Write("bin/go", "#!/bin/sh\ntest -e passes\n")
		d.Write("bin/agent", anyRole)
		d.Write("project/.rondo/config.yaml", "agent: scripted\n")
		config := d.Write("state/config.yaml", "agents: {scripted: 'cmd:agent'}\nnotices: {desktop: false}\n")
		d.Sh(`set -e
			rondo() {
				mkdir -p "$RONDO_HOME" && cp -n ` + config + ` "$RONDO_HOME" || true
				command rondo "$@" || test $? = 4
			}
			` + script)
	})
}

// Commands that are only mentioned, or that need another machine, must at least exist.
func TestTheManualNamesOnlyRealCommandsAndFlags(t *testing.T) {
	mentions := regexp.MustCompile("(?m)(?:^ *|`)rondo ([a-z][^`\n]*)")
	eachPage(t, func(t *testing.T, _, text string) {
		for _, mention := range mentions.FindAllStringSubmatch(text, -1) {
			line, _, _ := strings.Cut(strings.NewReplacer("\\|", "#", "|", "#", "&&", "#", ">", "#", ";", "#").Replace(mention[1]), "#")
			args, err := shell.Fields(strings.TrimSuffix(line, "\\"), func(string) string { return "x" })
			if err != nil {
				args = strings.Fields(line)
			}
			root := cli.Root()
			root.InitDefaultCompletionCmd()
			cmd, _, err := root.Find(args)
			if err != nil {
				t.Errorf("rondo %s: %v", mention[1], err)
				continue
			}
			for _, arg := range args {
				if name, isFlag := strings.CutPrefix(arg, "--"); isFlag && name != "help" && cmd.Flag(strings.Split(name, "=")[0]) == nil {
					t.Errorf("rondo %s: there is no flag %s", mention[1], arg)
				}
			}
		}
	})
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	links := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	eachPage(t, func(t *testing.T, path, text string) {
		for _, link := range links.FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(regexp.QuoteMeta(link[2]), "-", "[- ,:`]+") + "`?$")
			if page, err := os.ReadFile(target); err != nil || link[2] != "" && !heading.Match(page) {
				t.Errorf("%s leads nowhere", link[0])
			}
		}
	})
}
