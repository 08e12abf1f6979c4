package calendar

import (
	"strings"
	"time"
)

// nthWeekdays names days such as the first Monday of the month. For each weekday it holds
// which of the month's are meant: 1 to 5, or nthLast.
type nthWeekdays [7]set

const nthLast = 6

var nthNames = []string{1: "first", "second", "third", "fourth", "fifth", nthLast: "last"}

func (n nthWeekdays) empty() bool { return n == nthWeekdays{} }

// add takes a position as cron and recurrence rules count it, where -1 is the last.
func (n *nthWeekdays) add(weekday time.Weekday, position int) {
	if position == -1 {
		position = nthLast
	}
	n[weekday%7] |= 1 << position
}

func (n nthWeekdays) has(midnight reading) bool {
	positions := n[midnight.Weekday()]
	return positions.has((midnight.Day()+6)/7) || positions.has(nthLast) && midnight.Add(7*day).Month() != midnight.Month()
}

// read takes in words such as "first and third monday", and returns how many it used.
func (n *nthWeekdays) read(words []string) (used int) {
	var positions set
	for i, word := range words {
		switch position, weekday := nthOf(word), weekdayOf(word); {
		case position == nthLast && i > 0 && words[i-1] != "and": // "second last" is one day, and not two
			return 0
		case position > 0:
			positions |= 1 << position
		case positions != 0 && weekday >= 0:
			n[weekday] |= positions
			return i + 1
		case positions == 0 || word != "and":
			return 0
		}
	}
	return 0
}

func nthOf(word string) int {
	for position := 1; position <= nthLast; position++ {
		if word == nthNames[position] || position < nthLast && word == ordinal(position) {
			return position
		}
	}
	return 0
}

// names returns one such as "first and third Monday" for each weekday.
func (n nthWeekdays) names() (names []string) {
	for weekday, positions := range n {
		if positions != 0 {
			names = append(names, list(each(positions.members(), func(p int) string { return nthNames[p] }))+" "+time.Weekday(weekday).String())
		}
	}
	return names
}

func (n nthWeekdays) text() string { return strings.ToLower(strings.Join(n.names(), ", ")) }
