package fault

import (
	"encoding/json"
	"fmt"
	"testing"
)

func TestEachFaceWordsItsOwnMentions(t *testing.T) {
	// The person's own text holds the same words as a mention, and a byte that JSON replaces.
	sent := Invalid("pool", "%s is no pool; give %s, or drop %[3]s (%[3]s)", "tz \xff", Setting("pool", "local"), Setting("tz"))
	data, err := json.Marshal(In("pool", sent))
	if err != nil {
		t.Fatal(err)
	}
	var got Error
	if err := json.Unmarshal(data, &got); err != nil {
		t.Fatal(err)
	}
	if want := "pool: tz \uFFFD is no pool; give pool local, or drop tz (tz)"; got.Error() != want {
		t.Errorf("got %q, want %q", got.Error(), want)
	}
	got.Mentions = append(got.Mentions, Mention{Start: 500, End: 900})
	flags := Message(fmt.Errorf("save: %w", &got), func(r Ref) string { return r.As("--" + r.Name) })
	if want := "save: --pool: tz \uFFFD is no pool; give --pool local, or drop --tz (--tz)"; flags != want {
		t.Errorf("got %q, want %q", flags, want)
	}
}
