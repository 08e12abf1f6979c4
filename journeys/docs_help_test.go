package journeys

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/rondo/rondo/internal/cli"
)

// These bring about what the examples speak of.
const (
	weeks    = `rondo until 'Accept ISO week dates' --name iso-weeks --check 'go test ./...'`
	inReview = weeks + "\n"
	aDraft   = weeks + " --draft\n"
	inBuild  = weeks + ` --detach --agent 'cmd:sleep 600'; until rondo show iso-weeks --json | grep '"purpose":"build"'; do sleep 0.05; ` +
		`done` + "\n"
	halted   = weeks + " --max-iterations 1 || test $? = 3\n"
	unticked = weeks + " --manual 'It reads well' || test $? = 4\n"
	asking   = weeks + ` --agent 'cmd:grep -q Monday && touch passes || rondo tool ask_user "{\"question\": \"Which day?\"}"' || test ` +
		`$? = 4` + "\n"
	proposing = weeks + ` --manual 'It reads well' --agent 'cmd:touch passes; rondo tool propose_check "{\"about\": \"Week 53\", ` +
		`\"command\": \"true\"}"' || test $? = 4` + "\n"
	nightly   = "rondo schedule --template nightly-review --permission edits\n"
	ranOnce   = nightly + "rondo run nightly-review\n"
	versions  = nightly + "for n in one two three four; do echo $n | rondo memory set nightly-review; done\n"
	aChat     = `echo Hello | rondo chat; CHAT=$(rondo chat list | awk 'NR == 2 { print substr($1, 1, 3) }')` + "\n"
	aLoopFile = `mkdir -p .rondo/loops; printf -- '---\nschedule: daily 9:00\n---\nLook\n' | tee review.md >.rondo/loops/review.md` + "\n"
	aRemote   = "git clone -q --bare . $ROOT/shop.git; git remote add origin $ROOT/shop.git\n"

	sayHello = "echo Hello | shown"
	replies  = "The agent is done"
)

// helpCues holds a cue for each example, which runs for a reader of its own. The first that fits is taken.
var helpCues = []cue{
	{start: "rondo until -f", given: `printf -- '---\ncheck: go test ./...\n---\nFix it\n' >goal.md`, then: "rondo wait fix-it"},
	{start: "rondo until --tasks", given: "touch passes; git add -A; git commit -qm Pass; echo '- [ ] Weeks' >PLAN.md", says: "1/1 task"},
	{start: `rondo until "Support`, says: "rondo prepare iso-weeks"},
	{start: `rondo until "Speed`, says: "Kept: 50, from 100"},
	{start: "rondo until", says: "Ready for review"},
	{start: "rondo task", exit: 4, says: "plan_approval"},
	{start: "rondo schedule", given: aLoopFile, says: `\d:00 UTC +in `},
	{start: "rondo keep iso-weeks", given: inReview + "rondo approve iso-weeks", says: "keep-iso-weeks"},
	{start: "rondo keep", says: "30 minutes"},
	{start: "rondo apply --dry-run", given: aLoopFile, says: "create review", then: "test $(rondo ls --json) = []"},
	{start: "rondo apply", needs: "script", given: aLoopFile, typed: "echo y | script -qec shown /dev/null", then: "rondo show review"},

	{start: "rondo chat list --archived", given: aChat + "rondo chat archive $CHAT", says: "archived +Hello"},
	{start: "rondo chat list", given: aChat, says: "closed +Hello"},
	{start: "rondo chat resume", given: aChat, typed: sayHello, says: replies, then: "test $(rondo chat list | grep -c Hello) = 1"},
	{start: "rondo chat archive", given: aChat, says: "Archived"},
	{start: "rondo chat unarchive", given: aChat + "rondo chat archive $CHAT", then: "rondo chat list | grep Hello"},
	{start: "rondo chat delete", given: aChat, then: "test $(rondo chat list --json) = []"},
	{start: "rondo chat", typed: sayHello, says: replies},
	{start: "echo ", says: replies},

	{start: "rondo web", says: "/sign-in"},
	{start: "rondo ls --all", given: aDraft + "rondo task Split --draft", says: `PROJECT\nsplit .*\n$`},
	{start: "rondo ls", given: aDraft, says: "iso-weeks +goal +planning"},
	{start: "rondo status", given: asking, says: "(?s)Needs you.*Which day"},
	{start: "rondo inbox", given: asking, says: "Which day"},
	{start: "rondo show iso-weeks --file", given: aDraft, then: "rondo until -f goal.md --name again --draft"},
	{start: "rondo show", given: aDraft, says: "Accept ISO week dates"},
	{start: "rondo runs", given: ranOnce, says: "1 +completed"},
	{start: "rondo next", says: `(.*09:00 .*\n){3}`},
	{start: "rondo logs iso-weeks --step", given: inReview, says: "(?s)build-2.*Accept ISO week dates"},
	{start: "rondo logs", given: inReview, says: replies},
	{start: "rondo diff", given: inReview, says: "passes"},
	{start: `cd "$(rondo open`, given: inReview, then: "test -e passes"},
	{start: "rondo wait", given: weeks + " --detach", then: "test -e passes"},

	{start: "rondo run iso-weeks --queue", given: aDraft, then: "rondo wait iso-weeks"},
	{start: "rondo run", given: aDraft, says: "Ready for review"},
	{start: "rondo pause iso-weeks --now", given: inBuild, says: `halted \(paused\)`},
	{start: "rondo pause", given: inBuild, says: "It halts when the running step ends"},
	{start: "rondo stop", given: inBuild, says: `halted \(paused\)`},
	{start: "rondo resume iso-weeks --note", given: asking, says: "Ready for review"},
	{start: "rondo resume", given: halted, says: "Iteration 2/20"},
	{start: "rondo note", given: inBuild, says: "The next iteration will read it"},
	{start: "rondo edit iso-weeks --max", given: halted, then: "rondo show iso-weeks | grep '20 iterations'"},
	{start: "rondo edit iso-weeks --add", given: halted, says: "(?s)1 go test.*2 go vet"},
	{start: "rondo edit", given: aDraft, then: "rondo show iso-weeks | grep 'Edited by hand'"},
	{start: "rondo memory show", given: ranOnce, says: "Seen in run 1"},
	{start: "rondo memory edit", given: nightly, then: "rondo memory show nightly-review | grep 'Edited by hand'"},
	{start: "rondo memory set", given: nightly + "echo Mine >notes.md", then: "rondo memory show nightly-review | grep Mine"},
	{start: "rondo memory log", given: versions, says: "(?s)Version 4.*Version 1"},
	{start: "rondo memory restore", given: versions, then: "rondo memory show nightly-review | grep three"},
	{start: "rondo memory on", given: nightly + "rondo memory off nightly-review", says: "Memory is on"},
	{start: "rondo memory off", given: nightly, says: "Memory is off"},
	{start: "rondo dismiss", given: nightly + "rondo edit nightly-review --agent cmd:false; rondo run nightly-review || test $? = 1",
		then: "test $(rondo inbox --json) = []"},
	{start: "rondo recheck", given: halted + `touch "$(rondo open iso-weeks)/passes"`, says: "Ready for review"},
	{start: "rondo prepare iso-weeks --auto", given: "rondo until Weeks --name iso-weeks --draft", says: `planning \(prepared\)`},
	{start: "rondo prepare", given: "rondo until Weeks --name iso-weeks --draft", typed: "echo /done | shown", says: `planning \(prepared\)`},
	{start: "rondo continue nightly-review:12", given: nightly +
		"rondo edit nightly-review --if-changed=false; for n in $(seq 12); do rondo run nightly-review; done", typed: sayHello, says: "Run 12"},
	{start: "rondo continue", given: ranOnce, typed: sayHello, says: replies},
	{start: "rondo start-over", given: halted, says: "planning"},
	{start: "rondo relocate", given: inReview + `mv "$PWD" "$PWD-moved"; cd "$PWD-moved"`, then: "rondo approve iso-weeks"},
	{start: "rondo rm", given: aDraft, then: "test $(rondo ls --json) = []"},

	{start: "rondo tick", given: unticked, then: "rondo wait iso-weeks"},
	{start: "rondo untick", given: unticked + "rondo tick iso-weeks 2", then: "rondo show iso-weeks | grep '○ 2'"},
	{start: "rondo accept", given: proposing, then: "rondo show iso-weeks --file | grep 'Week 53'"},
	{start: "rondo reject", given: proposing, then: "rondo show iso-weeks >shown; test $(grep -c 'Week 53' shown) = 0"},
	{start: "rondo approve iso-weeks --land pr", given: aRemote + inReview, says: "pull/1",
		then: "git -C $ROOT/shop.git show rondo/iso-weeks:passes"},
	{start: "rondo approve", given: inReview, then: "test -e passes"},
	{start: "rondo skip", says: "Task 3 skipped",
		given: `printf -- '- [x] One\n- [x] Two\n- [ ] Three\n' >PLAN.md; rondo until --tasks PLAN.md --agent cmd:false || test $? = 3`},
	{start: "rondo send-back", given: inReview, says: "Iteration 3"},

	{start: "rondo demo", says: "Ready for review"},
	{start: "rondo doctor", says: "scripted"},
	{start: "rondo test-notice", given: `echo 'notices: {command: "true"}' >~/.config/rondo/config.yaml`, says: "command +delivered"},
	{start: "rondo agents", says: "(?s)claude.*scripted"},
	{start: "rondo server status", given: "rondo ls", says: "Running as pid"},
	{start: "rondo server stop", given: "rondo ls", then: "rondo server status | grep 'Not running'"},
	{start: "rondo serve", stays: true, says: "Serving"},
	{start: "rondo service install", says: "Installed at"},
	{start: "rondo service uninstall", given: "rondo service install", says: "Not installed"},
	{start: "rondo service status", says: "Not installed"},
	{start: "rondo prune", given: inReview + "rondo approve iso-weeks", says: "Nothing is old enough"},
	{start: "rondo version", says: `^rondo \S`},
	{start: "source <(rondo completion", typed: `eval "$SHOWN"; complete -p rondo`, says: "complete .* rondo"},

	{start: "RONDO_SERVER=", on: "worker", stays: true, says: "takes steps"},
	{start: "rondo workers iso-weeks", given: inReview, says: "build-2 +- +finished"},
	{start: "rondo workers", says: "No workers"},
	{start: "rondo token create", says: `rondo_\w+`},
	{start: "rondo token ls", given: "rondo token create ada", says: "ada"},
	{start: "rondo token revoke", given: "rondo token create ada", then: "test $(rondo token ls --json) = []"},
	{start: "rondo project add", given: aRemote, says: "Added shop"},
	{start: "rondo project ls", given: aRemote + "rondo project add file://$ROOT/shop.git", says: "shop +file:"},

	{start: "rondo check", typed: weeks + " --agent 'cmd:touch passes; shown'", says: "as an earlier round on the same files showed"},
	{start: "rondo tool", typed: weeks + " --agent cmd:shown", exit: 4, says: "Do weeks start on Monday"},
	{start: "rondo mcp install codex", given: `printf '#!/bin/sh\necho "$@" >~/asked' >$ROOT/bin/codex; chmod +x $ROOT/bin/codex`,
		then: "grep 'mcp add rondo' ~/asked"},
	{start: "rondo mcp install", says: "mcpServers"},
	{start: "rondo mcp", given: "git clone -q . ~/src/app; cd ~/src/app\n" + nightly + "cd", typed: listLoopsOverMCP, says: "nightly-review"},
}

// listLoopsOverMCP keeps the input open until the answer has come.
const listLoopsOverMCP = `{
	echo '{"jsonrpc": "2.0", "id": 1, "method": "initialize", "params":' \
		'{"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "editor", "version": "1"}}}'
	until grep -qs '"id":1' answers; do sleep 0.05; done
	echo '{"jsonrpc": "2.0", "method": "notifications/initialized"}'
	echo '{"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "list_loops", "arguments": {}}}'
	until grep -q '"id":2' answers; do sleep 0.05; done
} | shown | tee answers`

// helpExamples returns each example of the command tree once. They are also those of docs/cli.md.
func helpExamples() (examples []string) {
	var visit func(cmd *cobra.Command)
	visit = func(cmd *cobra.Command) {
		for line := range strings.Lines(cmd.Example) {
			line = strings.TrimSpace(line)
			if !slices.Contains(examples, line) {
				examples = append(examples, line)
			}
		}
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	visit(cli.Root())
	return examples
}

func TestTheExamplesOfHelpRun(t *testing.T) {
	if testing.Short() {
		t.Skip("it is about the examples; other journeys take the same paths")
	}
	unused := slices.Clone(helpCues)
	for n, example := range helpExamples() {
		i := slices.IndexFunc(helpCues, func(c cue) bool { return strings.HasPrefix(example, c.start) })
		if i < 0 {
			t.Errorf("%s has no cue", example)
			continue
		}
		c := helpCues[i]
		unused = slices.DeleteFunc(unused, func(other cue) bool { return other == c })
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Parallel()
			t.Log(example)
			r := newReader(t)
			if c.on == "worker" {
				withTemporal(r, "")
				r.serve(r.machine(""), "rondo serve --listen $ADDRESS --tls-cert ../cert.pem --tls-key ../key.pem", "Serving")
			}
			r.try(example, c)
		})
	}
	for _, c := range unused {
		t.Errorf("no example starts with %s", c.start)
	}
}
