package agent

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rondo/rondo/internal/loop"
)

// NoRenewal is an address that leads nowhere, for an agent that must not renew its
// login. An error that names it means that a renewal is due.
const NoRenewal = "login-renewed-apart:"

// Failure is why a session did not open, or a turn did not finish.
type Failure struct {
	End     loop.End
	Message string
	// Field is "model" or "effort" if the agent does not offer the one that was asked for.
	Field string
	// ResetAt is when a usage limit lifts, if the agent said.
	ResetAt time.Time
}

func (f *Failure) Error() string { return f.Message }

// Fail makes a failure.
func Fail(end loop.End, format string, args ...any) *Failure {
	return &Failure{End: end, Message: fmt.Sprintf(format, args...)}
}

// ResultOf turns an error from Open into the result of a turn that never began.
func ResultOf(err error) loop.Result {
	if f, ok := errors.AsType[*Failure](err); ok {
		return loop.Result{End: f.End, Error: f.Message, ResetAt: f.ResetAt}
	}
	if errors.Is(err, context.Canceled) {
		return loop.Result{End: loop.EndStopped, Error: "stopped"}
	}
	return loop.Result{End: loop.EndFailed, Error: err.Error()}
}

type shape struct {
	end     loop.End
	pattern *regexp.Regexp
}

// The first shape that matches wins, so the ones that only look like a usage
// limit come before it.
var shapes = sync.OnceValue(func() []shape {
	of := func(end loop.End, patterns ...string) shape {
		return shape{end, regexp.MustCompile("(?i)" + strings.Join(patterns, "|"))}
	}
	return []shape{
		of(loop.EndOutage, `(?:^api error: .*)?not your usage limit`),
		of(loop.EndUsageLimit, `your quota will reset after`, `(?:you have )?exhausted your daily quota`),
		of(loop.EndBilling,
			`you['’]ve hit your [\w'’ -]{0,30}spend(?:ing)? (?:limit|cap)`, `(?:your )?credit balance is too low`,
			`your workspace is out of credits`, `your org is out of usage`, `your seat type doesn['’]t include`,
			`your usage allocation has been disabled`, `your group['’]s usage limit is set to \$0`, `requires usage credits`,
			`(?:^|: )quota exceeded(?:$|[.,;])`, `insufficient_quota`),
		of(loop.EndUsageLimit,
			`you['’]ve (?:hit|reached) your [\w. -]{0,30}limit`, `you['’]re out of (?:extra usage|usage credits)`,
			`(?:claude(?: ai)? |the )?usage limit (?:has been )?reached`, `usage_limit_reached`),
		of(loop.EndLogin,
			`not logged in(?:$|[^ ]| [^t])`, `(?:invalid|incorrect) (?:x-)?api[ -]key`, `api key not valid`,
			`oauth token (?:has expired|(?:has been )?revoked)`, `your access token could not be refreshed`, `url \(`+NoRenewal+`\)`,
			`please run /login`, `^authentication required`, `^failed to authenticate[.:]`, `authentication_error`,
			`\b401 unauthorized`, `\b(?:api error|status(?: code)?|http):? 401\b`, `^401$`),
		of(loop.EndOutage,
			`(?:\bapi error|\b(?:unexpected )?status(?: code)?|\bhttp(?: error)?|returned error|"code"):? ?5\d\d\b`,
			`\b50[0234]:? (?:internal server error|bad gateway|service (?:temporarily )?unavailable|gateway time-?out)`,
			`api error: (?:connection|unable to connect|request timed out|repeated 529)`, `\b529 overloaded`, `overloaded_error`,
			`(?:^|: )(?:overloaded|internal server error|bad gateway|service unavailable|gateway time-?out)\.?$`,
			`currently experiencing high demand`, `stream disconnected before completion`, `error sending request`,
			`cannot connect to api`, `typeerror: fetch failed`, `could not resolve host`, `curl: \(7\)`,
			`\bE(?:CONNREFUSED|CONNRESET|NOTFOUND|AI_AGAIN|TIMEDOUT|NETUNREACH|HOSTUNREACH)\b`),
	}
})

var retryNotice = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)reconnecting\.\.\. ?\d+/\d+|attempt \d+ failed.*retrying`)
})

// Classify reads an agent program's own error text, for a turn that is already
// known to have failed. Never give it the model's prose or a tool's output.
// Times with no zone are read in that of now. The patterns are the user's own
// regular expressions for a usage limit; they come first.
func Classify(text string, now time.Time, patterns []string) *Failure {
	f := &Failure{End: loop.EndFailed, Message: strings.TrimSpace(text)}
	for _, line := range slices.Backward(strings.Split(f.Message, "\n")) {
		if end, at := match(line, patterns); at >= 0 {
			f.End = end
			break
		}
	}
	if f.End == loop.EndUsageLimit {
		f.ResetAt = ResetTime(f.Message, now)
	}
	return f
}

// IsOutage reports whether an HTTP status says that the service is in trouble, and not the request.
func IsOutage(status int) bool {
	return status >= http.StatusInternalServerError || status == http.StatusRequestTimeout
}

// IsRefusal reports whether text is nothing but one of the messages that
// Classify knows, as opposed to prose that quotes one.
func IsRefusal(text string, patterns []string) bool {
	text = strings.TrimSpace(text)
	_, at := match(text, patterns)
	return at == 0 && !strings.Contains(text, "\n")
}

// match returns the class of a line and where its shape begins, or -1.
func match(line string, patterns []string) (loop.End, int) {
	line = strings.TrimSpace(line)
	if retryNotice().MatchString(line) {
		return "", -1
	}
	for _, pattern := range patterns {
		// Patterns are validated when the settings are read.
		if re, err := regexp.Compile("(?i)" + pattern); err == nil {
			if at := re.FindStringIndex(line); at != nil && at[1] > at[0] {
				return loop.EndUsageLimit, at[0]
			}
		}
	}
	for _, s := range shapes() {
		if at := s.pattern.FindStringIndex(line); at != nil {
			return s.end, at[0]
		}
	}
	return "", -1
}
