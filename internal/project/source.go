package project

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/fault"
	"github.com/rondo/rondo/internal/git"
)

const (
	heads   = "refs/heads/"
	remotes = "refs/remotes/"
)

// Source is what a loop starts from.
type Source struct {
	// Name finds the same source again: "main", "origin/main", or a commit's id.
	Name string
	// Branch is the name without a remote. It is empty for a tag or a commit.
	Branch string
	// Remote is set if the source is a remote's branch.
	Remote string
	Commit string
}

// Resolve finds a branch, remote branch, tag or commit. An empty name means
// whatever is checked out.
func (p Project) Resolve(ctx context.Context, name string) (Source, error) {
	name = strings.TrimSpace(name)
	if name == "" || name == "HEAD" {
		return p.resolveHead(ctx)
	}
	known, err := p.sources(ctx)
	if err != nil {
		return Source{}, err
	}
	short := strings.TrimPrefix(strings.TrimPrefix(name, heads), remotes)
	if i := slices.IndexFunc(known, func(s Source) bool { return s.Name == short }); i >= 0 {
		return known[i], nil
	}
	switch same := slices.DeleteFunc(slices.Clone(known), func(s Source) bool { return s.Branch != short }); {
	case len(same) == 1:
		return same[0], nil
	case len(same) > 1:
		return Source{}, fault.Invalid("from", "several remotes have a branch %q", name).Among(names(same)...)
	}
	commit, err := p.Lookup(ctx, name)
	if err != nil && git.ExitCode(err) < 0 {
		return Source{}, err
	}
	// A name such as ^main resolves, but not to a commit.
	if commit == "" || strings.HasPrefix(commit, "^") {
		const most = 30
		known = slices.DeleteFunc(known, func(s Source) bool { return strings.HasPrefix(s.Branch, ownBranches) })
		return Source{}, fault.Invalid("from", "this project has no branch %q", name).Among(names(known[:min(most, len(known))])...)
	}
	return Source{Name: commit, Commit: commit}, nil
}

func (p Project) resolveHead(ctx context.Context) (Source, error) {
	branch, err := p.currentBranch(ctx)
	if err != nil {
		return Source{}, err
	}
	commit, err := p.Lookup(ctx, "HEAD")
	if err == nil && commit == "" {
		err = noCommit("the branch " + branch)
	}
	return Source{Name: cmp.Or(branch, commit), Branch: branch, Commit: commit}, err
}

// Lookup returns the commit that a ref or an id stands for, or "" if there is none.
func (p Project) Lookup(ctx context.Context, ref string) (string, error) {
	return answer(p.Repo().Run(ctx, "rev-parse", "--verify", "--quiet", "--end-of-options", ref+"^{commit}"))
}

// currentBranch returns the branch that is checked out, or "" on a detached HEAD.
func (p Project) currentBranch(ctx context.Context) (string, error) {
	ref, err := answer(p.Repo().Run(ctx, "symbolic-ref", "--quiet", "HEAD"))
	return strings.TrimPrefix(ref, heads), err
}

// MainBranch returns the name of the project's main branch: the remote's
// default, else one with a customary name, else the one that is checked out.
func (p Project) MainBranch(ctx context.Context) (string, error) {
	known, err := p.sources(ctx)
	if err != nil {
		return "", err
	}
	remote, err := p.remoteOf(ctx, Source{})
	if err != nil {
		return "", err
	}
	var theirs string
	if remote != "" {
		theirs, err = answer(p.Repo().Run(ctx, "symbolic-ref", "--quiet", remotes+remote+"/HEAD"))
		if err != nil {
			return "", err
		}
	}
	configured, err := p.config(ctx, "init.defaultBranch")
	if err != nil {
		return "", err
	}
	for _, branch := range []string{strings.TrimPrefix(theirs, remotes+remote+"/"), configured, "main", "master", "trunk", "develop"} {
		if i := slices.IndexFunc(known, func(s Source) bool { return s.Branch == branch }); i >= 0 {
			return known[i].Name, nil
		}
	}
	head, err := p.resolveHead(ctx)
	return head.Name, err
}

// Branches lists the local branches, then those of the remotes, each with the
// most recent first.
func (p Project) Branches(ctx context.Context) ([]string, error) {
	known, err := p.sources(ctx)
	return names(known), err
}

func (p Project) sources(ctx context.Context) ([]Source, error) {
	out, err := p.Repo().Run(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(objectname) %(refname) %(symref)", heads, remotes)
	var local, remote []Source
	for line := range strings.Lines(out) {
		commit, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		ref, target, _ := strings.Cut(rest, " ")
		if name, ok := strings.CutPrefix(ref, heads); ok {
			local = append(local, Source{Name: name, Branch: name, Commit: commit})
		} else if owner, branch, ok := strings.Cut(strings.TrimPrefix(ref, remotes), "/"); ok && target == "" {
			remote = append(remote, Source{Name: owner + "/" + branch, Branch: branch, Remote: owner, Commit: commit})
		}
	}
	return append(local, remote...), err
}

func names(sources []Source) []string {
	var list []string
	for _, s := range sources {
		list = append(list, s.Name)
	}
	return list
}

// remoteOf returns the remote that a source belongs with, or "" if there is none.
func (p Project) remoteOf(ctx context.Context, s Source) (string, error) {
	all, err := p.remoteNames(ctx)
	if err != nil {
		return "", err
	}
	upstream, err := p.config(ctx, "branch."+s.Branch+".remote")
	if err != nil {
		return "", err
	}
	for _, remote := range []string{s.Remote, upstream, "origin"} {
		if slices.Contains(all, remote) {
			return remote, nil
		}
	}
	if len(all) == 1 {
		return all[0], nil
	}
	return "", nil
}

func (p Project) config(ctx context.Context, key string) (string, error) {
	return answer(p.Repo().Run(ctx, "config", "--get", key))
}
