package tasklist

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/text"
)

func startsAsJSON(data []byte) bool {
	rest, ok := bytes.CutPrefix(bytes.TrimSpace(data), []byte("{"))
	return ok && bytes.HasPrefix(bytes.TrimSpace(rest), []byte(`"`))
}

// A story is an entry of a prd.json.
type story struct {
	ID          scalar      `json:"id"`
	Title       string      `json:"title"`
	Description string      `json:"description"`
	Criteria    []criterion `json:"acceptanceCriteria"`
	Priority    scalar      `json:"priority"`
	Passes      bool        `json:"passes"`
	Notes       scalar      `json:"notes"`
	DependsOn   []scalar    `json:"dependsOn"`
}

// A scalar is a string, or any other value as it is written.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, (*string)(s)) != nil {
		*s = scalar(data)
	}
	return nil
}

// A criterion is a sentence, or an object that holds one.
type criterion string

func (c *criterion) UnmarshalJSON(data []byte) error {
	var object struct{ Text, Description string }
	if json.Unmarshal(data, &object) == nil && object.Text+object.Description != "" {
		*c = criterion(cmp.Or(object.Text, object.Description))
		return nil
	}
	return (*scalar)(c).UnmarshalJSON(data)
}

// rank orders priorities such as 2, "P1" and "high". A story without one comes last.
func (s story) rank() float64 {
	priority := strings.ToLower(string(s.Priority))
	if n, err := strconv.ParseFloat(strings.TrimPrefix(priority, "p"), 64); err == nil {
		return n
	}
	if i := slices.Index([]string{"critical", "high", "medium", "low"}, priority); i >= 0 {
		return float64(i)
	}
	return math.Inf(1)
}

const maxBrackets = 100 * MaxTasks

func readPRD(name string, f file) (draft, error) {
	// The parser recurses without a limit, and can go no deeper than there are brackets.
	if bytes.Count(f.text, []byte("["))+bytes.Count(f.text, []byte("{")) > maxBrackets {
		return draft{}, fault.Invalid(field, "%s holds too many values for a task list; split it into several lists", name)
	}
	root, err := hujson.Parse(f.text)
	if err != nil {
		return draft{}, fault.Invalid(field, "%s is not valid JSON: %s", name, strings.TrimPrefix(err.Error(), "hujson: "))
	}
	d := draft{format: PRD}
	for _, key := range []string{"/description", "/name", "/title"} {
		if v := root.Find(key); v != nil && v.Value.Kind() == '"' {
			d.title = plain(v.Value.(hujson.Literal).String())
		}
	}
	stories := root.Find("/userStories")
	if stories == nil || stories.Value.Kind() != '[' {
		return d, nil
	}
	for _, v := range stories.Value.(*hujson.Array).Elements {
		standard := v.Clone()
		standard.Standardize()
		var s story
		line := f.line(v.StartOffset)
		if err := json.Unmarshal(standard.Pack(), &s); err != nil {
			return draft{}, fault.Invalid(field, "%s, line %d: %s", name, line, storyProblem(err))
		}
		title := plain(cmp.Or(s.Title, s.Description))
		if title == "" {
			return draft{}, fault.Invalid(field, `%s, line %d: this story has no "title"; give it one`, name, line)
		}
		t := Task{ID: plain(string(s.ID)), Title: title, Text: s.text(), Done: s.Passes, Line: line, marks: storyMarks(v)}
		for _, c := range s.Criteria {
			t.Criteria = append(t.Criteria, string(c))
		}
		for _, id := range s.DependsOn {
			t.After = append(t.After, plain(string(id)))
		}
		d.unordered = d.unordered || s.DependsOn != nil
		d.entries = append(d.entries, entry{Task: t, rank: s.rank()})
	}
	slices.SortStableFunc(d.entries, func(a, b entry) int { return cmp.Compare(a.rank, b.rank) })
	return d, nil
}

func storyProblem(err error) string {
	if e, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && e.Field != "" {
		return "this story's " + strconv.Quote(e.Field) + " cannot hold this " + e.Value + "; correct it"
	}
	return `a story must be an object with a "title"`
}

func (s story) text() string {
	return strings.Join(text.Filled(s.Title, s.Description, string(s.Notes)), "\n\n")
}

// storyMarks returns the edits of a story's "passes". If it has none, a tick adds one, laid out like the last member.
func storyMarks(v hujson.Value) marks {
	members := v.Value.(*hujson.Object).Members
	for _, m := range slices.Backward(members) {
		if !strings.EqualFold(m.Name.Value.(hujson.Literal).String(), "passes") {
			continue
		}
		from, to := m.Value.StartOffset, m.Value.EndOffset
		if m.Value.Value.Kind() == 't' {
			return marks{untick: []edit{{from, to, "false"}}}
		}
		return marks{tick: []edit{{from, to, "true"}}}
	}
	last := members[len(members)-1]
	before := string(last.Name.BeforeExtra)
	if strings.TrimSpace(before) != "" {
		before = " "
	}
	return marks{tick: []edit{{last.Value.EndOffset, last.Value.EndOffset, "," + before + `"passes": true`}}}
}
