package loop

// RequestState says whether a pull request can still change.
type RequestState string

// The states of a pull request.
const (
	RequestOpen   RequestState = "open"
	RequestMerged RequestState = "merged"
	RequestClosed RequestState = "closed"
)

// PullRequest is what the forge says of a pull request at one moment.
type PullRequest struct {
	Number int
	URL    string
	State  RequestState
	// Head is the branch with the work, and Base the one that it is to be merged into.
	Head, Base RemoteBranch
	// MergedAs is the commit that merged it, if one did.
	MergedAs string
	// MayPush is set if the person can push to Head.
	MayPush bool
	// Conflicts is set if Head conflicts with Base, and ConflictsUnknown while the forge is working that out.
	Conflicts, ConflictsUnknown bool
	// Gate is what else the forge wants before it allows a merge.
	Gate MergeGate
	Jobs []Job
	// BaseHasJobs is set if Head has no jobs although Base has.
	BaseHasJobs bool
	Threads     []Thread
}

// RemoteBranch is a branch on a forge.
type RemoteBranch struct {
	// Repo reads HOST/OWNER/NAME. It is empty if the repository has been deleted.
	Repo string `json:"repo"`
	Name string `json:"name"`
	Tip  string `json:"tip"`
}

// MergeGate is a condition of merging that only a person can meet.
type MergeGate string

// The gates.
const (
	GateDraft            MergeGate = "draft"
	GateChangesRequested MergeGate = "changes_requested"
	GateReview           MergeGate = "review"
	GateBehind           MergeGate = "behind"
	GateRules            MergeGate = "rules"
)

// JobState is how far a CI job has come.
type JobState string

// The states of a job. One that was skipped has passed.
const (
	JobPending JobState = "pending"
	JobPassed  JobState = "passed"
	JobFailed  JobState = "failed"
	// JobStopped is for a job that was cancelled, or that a person must allow. It says nothing of the code.
	JobStopped JobState = "stopped"
)

// Job is the latest run of one CI job on a commit.
type Job struct {
	Name  string   `json:"name"`
	State JobState `json:"state"`
	URL   string   `json:"url,omitempty"`
	// FailsOnBase is set for a failed job whose latest result on the base branch is a failure too.
	FailsOnBase bool `json:"fails_on_base,omitempty"`
	// Log is the part of its output that says why it failed.
	Log string `json:"log,omitempty"`
	// LogID names its log to the forge, if the forge has it.
	LogID int64 `json:"-"`
}

// Thread is a discussion of some lines, or else one comment on the whole request.
type Thread struct {
	// ID is empty for a comment on the whole request.
	ID       string    `json:"id,omitempty"`
	Path     string    `json:"path,omitempty"`
	Line     int       `json:"line,omitempty"`
	Resolved bool      `json:"resolved,omitempty"`
	Comments []Comment `json:"comments"`
}

// Comment is one message on a pull request.
type Comment struct {
	ID     string `json:"id"`
	URL    string `json:"url,omitempty"`
	Author string `json:"author"`
	Body   string `json:"body"`
	// Bot is set if the author is an app, Writer if they can push to the repository, and Mine if it is the person.
	Bot    bool `json:"bot,omitempty"`
	Writer bool `json:"writer,omitempty"`
	Mine   bool `json:"mine,omitempty"`
	// ByRondo is set for an answer that Rondo posted, and Answered for a comment that has one.
	ByRondo  bool `json:"by_rondo,omitempty"`
	Answered bool `json:"answered,omitempty"`
}
