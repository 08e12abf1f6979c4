package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"time"
)

// Every filled project has two checks. Both fail, and the seal hides the one in use.
const (
	instantCheck = "sh tests/instant.sh"
	// edited is the file that agents change.
	edited = "src/app/core/main.txt"
)

func slowCheck(takes time.Duration) string { return fmt.Sprint("sh tests/slow.sh ", takes.Seconds()) }

// filled returns a world whose project has this many files of about 1 KiB,
// 25 to a folder.
func (l *lab) filled(files int) *world {
	random := rand.New(rand.NewPCG(1, 2))
	stream := bytes.NewBufferString("commit refs/heads/main\ncommitter Test <test@example.com> 0 +0000\ndata 0\n")
	for i := range files {
		var text strings.Builder
		for range 10 + random.IntN(40) {
			fmt.Fprintf(&text, "value_%d = compute(%d, %d)\n", random.IntN(1000), i, random.IntN(100))
		}
		fmt.Fprintf(stream, "M 644 inline src/part%d/unit%d/file%d.txt\ndata %d\n%s\n", i/1000, i/25, i, text.Len(), &text)
	}
	w := l.world()
	load := w.Command("bash", "-ec", "git init -q; git fast-import --quiet; git reset -q --hard")
	load.Stdin = stream
	expect(0, load)
	return w.withChecks()
}

// withChecks commits the checks. Git's upkeep is off, or it would run in the
// background of whatever is being timed.
func (w *world) withChecks() *world {
	w.sh(`git config gc.auto 0
		mkdir -p tests $(dirname ` + edited + `)
		echo 0 > ` + edited + `
		echo 'echo "want 42"; exit 1' > tests/instant.sh
		echo 'sleep $1; echo "want 42"; exit 1' > tests/slow.sh
		git add -A; git commit -qm 'Add the checks'`)
	return w
}
