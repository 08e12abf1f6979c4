package loop

import "slices"

// CarriedProof is the result of trying new tests without the change. Like a verdict it is about the change, and is no
// condition of done, so it still stands for Tree, which holds the same change on a newer base.
type CarriedProof struct {
	Tree       string   `json:"tree"`
	Added      int      `json:"added"`
	AddedTests []string `json:"added_tests"`
	Proven     int      `json:"proven"`
	Unbuilt    int      `json:"unbuilt"`
}

// carryProof lets the proof of the present tree stand for another.
func (g *Goal) carryProof(to string) {
	if e := g.Proof.Evidence; g.Proof.Tried {
		g.Carried = CarriedProof{Tree: to, Added: e.Added, AddedTests: e.AddedTests, Proven: e.Proven, Unbuilt: e.Unbuilt}
	}
}

// useCarriedProof spares the round of the proof, if the work still adds the tests that were tried.
func (g *Goal) useCarriedProof() {
	c, p := g.Carried, &g.Proof
	if c.Tree != g.Tree || c.Added != p.Evidence.Added || !slices.Equal(c.AddedTests, p.Evidence.AddedTests) {
		return
	}
	p.WithNewTests = nil
	p.Tried = true
	p.Evidence.Proven = c.Proven
	p.Evidence.Unbuilt = c.Unbuilt
}
