package check

import (
	"context"
	"crypto/sha256"
	"fmt"
	"hash"
	"strings"

	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/transcript"
)

const maxGateOutput = 16 << 10

// Gate runs a scheduled loop's gate, once. The extract is its output whether it
// passed or not, and differs whenever the output does, however long that is.
func (r Runner) Gate(ctx context.Context, c Check) (loop.CheckResult, error) {
	output := &gateOutput{digest: sha256.New()}
	return r.run(ctx, job{id: "gate", check: c, script: plainScript(c.Run), env: r.Env, readers: []reader{output}})
}

type gateOutput struct {
	head   []byte
	size   int
	digest hash.Hash
}

func (g *gateOutput) Write(b []byte) (int, error) {
	g.head = append(g.head, b[:min(len(b), maxGateOutput-len(g.head))]...)
	g.size += len(b)
	return g.digest.Write(b)
}

func (g *gateOutput) conclude(result *loop.CheckResult) string {
	result.Extract = strings.TrimRight(transcript.Safe(string(g.head)), "\n")
	if rest := g.size - len(g.head); rest > 0 {
		result.Extract += fmt.Sprintf("\n[%d more bytes; digest %x]", rest, g.digest.Sum(nil)[:8])
	}
	return ""
}

func (g *gateOutput) explain() []string { return nil }
