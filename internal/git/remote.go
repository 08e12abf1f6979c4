package git

// Remote is one of a repository's remotes.
type Remote struct {
	Name string `json:"name"`
	URL  string `json:"url"`
	// ChosenForGH is what `gh repo set-default` has noted on it, if anything.
	ChosenForGH string `json:"chosen_for_gh,omitempty"`
}
