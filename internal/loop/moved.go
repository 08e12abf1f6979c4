package loop

import (
	"time"

	"github.com/rondo/rondo/internal/calendar"
	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/spec"
	"github.com/rondo/rondo/internal/text"
)

// These names have moved. They forward to their new packages until their callers follow.

type Error = fault.Error
type Fault = fault.Kind
type Fact = text.Fact
type Spec = spec.Spec
type Command = spec.Command
type Profile = spec.Profile
type Permission = spec.Permission
type Role = spec.Role
type Kind = spec.Kind
type Duration = spec.Duration
type Feedback = spec.Feedback
type Usage = spec.Usage

const FaultInvalid = fault.KindInvalid
const FaultNotFound = fault.KindNotFound
const FaultRefused = fault.KindRefused
const FaultWaiting = fault.KindWaiting
const FaultForbidden = fault.KindForbidden
const KindGoal = spec.KindGoal
const KindPipeline = spec.KindPipeline
const KindScheduled = spec.KindScheduled
const ReadOnly = spec.ReadOnly
const Edits = spec.Edits
const Full = spec.Full
const Ask = spec.Ask
const RoleBuild = spec.RoleBuild
const RoleJudge = spec.RoleJudge
const RolePrepare = spec.RolePrepare
const RolePlan = spec.RolePlan
const RoleRun = spec.RoleRun
const RoleChat = spec.RoleChat
const FeedbackOutput = spec.FeedbackOutput
const FeedbackSentence = spec.FeedbackSentence
const ReportGoTest = spec.ReportGoTest
const MaxName = spec.MaxName
const MaxGoal = spec.MaxGoal
const MaxText = spec.MaxText
const MaxNote = spec.MaxNote
const MaxCommand = spec.MaxCommand
const MaxItems = spec.MaxItems
const day = spec.Day

func Invalid(field, format string, args ...any) *Error { return fault.Invalid(field, format, args...) }
func NotFound(format string, args ...any) *Error       { return fault.NotFound(format, args...) }
func Refused(format string, args ...any) *Error        { return fault.Refused(format, args...) }
func Forbidden(format string, args ...any) *Error      { return fault.Forbidden(format, args...) }
func Count(n int, noun string) string                  { return text.Count(n, noun) }
func Clip(s string, limit int) string                  { return text.Clip(s, limit) }
func Title(s string, limit int) string                 { return text.Title(s, limit) }
func Slug(s string) string                             { return text.Slug(s) }
func ShellQuote(s string) string                       { return text.ShellQuote(s) }
func sentence(s string) string                         { return text.Sentence(s) }
func lastLine(s string) string                         { return text.TellingLine(s) }
func List(items []string) string                       { return text.List(items) }
func ListUpTo(items []string, most int) string         { return text.ListUpTo(items, most) }
func names[T ~string](values []T) []string             { return text.Strings(values) }
func Filled(texts ...string) []string                  { return text.Filled(texts...) }
func Facts(facts ...string) string                     { return text.Facts(facts...) }
func Roughly(d time.Duration) string                   { return text.Roughly(d) }
func Moment(t time.Time, zone string) string           { return calendar.Moment(t, zone) }
func Defaults(kind Kind) Spec                          { return spec.Defaults(kind) }
func ParseDuration(s string) (Duration, error)         { return spec.ParseDuration(s) }
func ParseCount[T int | int64](s string) (T, error)    { return spec.ParseCount[T](s) }
func ParseDollars(s string) (float64, error)           { return spec.ParseDollars(s) }
func needText(field, s string, limit int) error        { return spec.NeedText(field, s, limit) }
func tooLong(field, s string, limit int) error         { return spec.CheckLength(field, s, limit) }
