package loop_test

import (
	"github.com/rondo/rondo/internal/loop"
	"github.com/rondo/rondo/internal/view"
)

func init() {
	loop.Wording.Evidence = view.EvidenceTexts
	loop.Wording.Digest = view.Digest
}
