package tasklist

import (
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// WithIDsOf gives each task that was in an earlier reading of the file the ID that it had there, although it may have
// been moved, renumbered or reworded since. A new task gets an ID that the earlier reading does not have.
func (l List) WithIDsOf(earlier []Task) List {
	matches := match(l.Tasks, earlier)
	ids := idSet{}
	for _, t := range earlier {
		ids.claim(t.ID)
	}
	renamed := map[string]string{}
	l.Tasks = slices.Clone(l.Tasks)
	number := len(earlier)
	for i := range l.Tasks {
		t := &l.Tasks[i]
		id := t.ID
		if j, ok := matches[i]; ok {
			id = earlier[j].ID
		} else {
			for isNumber(id) && ids[id] > 0 {
				number++
				id = strconv.Itoa(number)
			}
			id = ids.claim(id)
		}
		renamed[t.ID] = id
		t.ID = id
		t.After = slices.Clone(t.After)
		for k, needed := range t.After {
			t.After[k] = renamed[needed]
		}
	}
	return l
}

func isNumber(id string) bool { return strings.Trim(id, "0123456789") == "" }

// match maps the index of each known task to its index in the earlier reading. Labels are weak evidence, since people
// renumber a list when they add to it. Mistaking a new task for a finished one would lose it, so a doubt means no match.
func match(tasks, earlier []Task) map[int]int {
	matches := map[int]int{}
	taken := map[int]bool{}
	pair := func(same func(i, j int) bool) {
		for i := range tasks {
			if _, ok := matches[i]; ok {
				continue
			}
			for j := range earlier {
				if !taken[j] && same(i, j) {
					matches[i] = j
					taken[j] = true
					break
				}
			}
		}
	}
	sameTitle := func(i, j int) bool { return tasks[i].Title == earlier[j].Title }
	samePlace := func(i, j int) bool { return sameTitle(i, j) && tasks[i].Section == earlier[j].Section }
	pair(func(i, j int) bool { return samePlace(i, j) && tasks[i].Text == earlier[j].Text })
	pair(samePlace)
	pair(sameTitle)
	now, before := titleWords(tasks), titleWords(earlier)
	// A finished task whose title changed is the same task only if the file still shows it as done.
	pair(func(i, j int) bool { return (tasks[i].Done || !earlier[j].Done) && reworded(now[i], before[j]) })
	return matches
}

// reworded reports whether words were only added to a title, or only taken from it, and at least half are the same.
// A word that was replaced makes another task: "Add tests for login" is not "Add tests for logout".
func reworded(a, b map[string]bool) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	for word := range a {
		if !b[word] {
			return false
		}
	}
	return len(a) > 0 && 2*len(a) >= len(b)
}

func separatesWords(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

func titleWords(tasks []Task) []map[string]bool {
	sets := make([]map[string]bool, len(tasks))
	for i, t := range tasks {
		sets[i] = map[string]bool{}
		for word := range strings.FieldsFuncSeq(strings.ToLower(t.Title), separatesWords) {
			sets[i][word] = true
		}
	}
	return sets
}
