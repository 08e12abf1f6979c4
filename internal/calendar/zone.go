package calendar

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // a bare container has no zone files
)

// zones holds what has been loaded: thousands of schedules share a few zones.
var zones sync.Map

// Zone finds a time zone by its name, in any letter case. The result's String
// is the proper spelling.
func Zone(name string) (*time.Location, error) {
	proper := properName(name)
	if zone, ok := zones.Load(proper); ok {
		return zone.(*time.Location), nil
	}
	// These exist, but never change their clocks, which is rarely what is meant.
	if city, ok := map[string]string{"EST": "America/New_York", "MST": "America/Denver"}[proper]; ok {
		return nil, fmt.Errorf("%s does not say whether summer time applies; name a city, like %s", proper, city)
	}
	zone, err := time.LoadLocation(proper)
	if err == nil && proper != "" && proper != "Local" {
		zones.Store(proper, zone)
		return zone, nil
	}
	for region := range strings.FieldsSeq("Europe America Asia Africa Australia Pacific") {
		if _, err := time.LoadLocation(region + "/" + proper); err == nil && proper != "" {
			return nil, fmt.Errorf("there is no time zone %q; did you mean %s/%s?", name, region, proper)
		}
	}
	return nil, fmt.Errorf("there is no time zone %.60q; give a name like Europe/Madrid, America/New_York or UTC", name)
}

func properName(name string) string {
	parts := strings.Split(strings.ToLower(strings.Join(strings.Fields(name), "_")), "/")
	for i, part := range parts {
		parts[i] = properPart(part)
	}
	return strings.Join(parts, "/")
}

func properPart(part string) string {
	if strings.HasPrefix(part, "gmt") {
		return strings.ToUpper(part)
	}
	if proper, ok := irregularParts()[part]; ok {
		return proper
	}
	b := []byte(part)
	for i, c := range b {
		if 'a' <= c && c <= 'z' && (i == 0 || b[i-1] == '_' || b[i-1] == '-') {
			b[i] = c - 'a' + 'A'
		}
	}
	return string(b)
}

// irregularParts holds the parts of zone names that are not in title case. The
// standard library cannot list its zones, so a test compares this with its data.
var irregularParts = sync.OnceValue(func() map[string]string {
	parts := map[string]string{}
	for part := range strings.FieldsSeq(`
ACT BajaNorte BajaSur CET CST6CDT ComodRivadavia Dar_es_Salaam DeNoronha DumontDUrville EET EST
EST5EDT EasterIsland GB GB-Eire GMT HST Isle_of_Man Knox_IN LHI MET MST MST7MDT McMurdo NSW NZ
NZ-CHAT PRC PST8PDT Port-au-Prince Port_of_Spain ROC ROK UCT US UTC W-SU WET`) {
		parts[strings.ToLower(part)] = part
	}
	return parts
})
