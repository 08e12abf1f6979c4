package githubtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// variables holds those of Rondo's queries and of gh's own.
type variables struct {
	Owner, Name, Repo, Commit, To, Body      string
	Number                                   int
	Comments, Reviews, Threads, Jobs, Suites string
	HeadBranch, BaseBranch, HeadRefName      string
	State, States                            []string
	Input                                    struct{ RepositoryID, BaseRefName, HeadRefName, Title, Body string }
}

func (v variables) repo() string { return v.Owner + "/" + cmp.Or(v.Name, v.Repo) }

var operation = regexp.MustCompile(`\b(?:query|mutation) (\w+)`)

func failed(kind, message string) object {
	return object{"errors": []object{{"type": kind, "message": message}}}
}

func data(field string, value object) object { return object{"data": object{field: value}} }

// graphQL knows each query by its name, and answers with every field that one of that name may ask for.
func (s *Server) graphQL(w http.ResponseWriter, r *http.Request) {
	var in struct {
		Query     string
		Variables variables
	}
	err := json.NewDecoder(r.Body).Decode(&in)
	name := operation.FindStringSubmatch(in.Query)
	if err != nil || name == nil {
		reply(w, http.StatusBadRequest, object{"message": "Problems parsing JSON"})
		return
	}
	reply(w, http.StatusOK, s.answer(name[1], in.Variables))
}

func (s *Server) answer(operation string, v variables) object {
	repository := object{"viewerPermission": strings.ToUpper(s.access(v.repo(), Viewer))}
	switch operation {
	case "RepositoryInfo":
		repository["id"], repository["name"], repository["owner"] = v.repo(), v.Name, object{"login": v.Owner}
		repository["defaultBranchRef"] = object{"name": "main"}
	case "PullRequestList", "PullRequestForBranch":
		repository["pullRequests"] = s.list(v)
	case "Request", "Discussion":
		if v.Number < 1 || v.Number > len(s.state.Requests) || s.state.Requests[v.Number-1].Repo != v.repo() {
			return failed("NOT_FOUND", fmt.Sprintf("Could not resolve to a PullRequest with the number of %d.", v.Number))
		}
		repository["pullRequest"] = s.discussion(v)
		if operation == "Request" {
			repository["pullRequest"] = s.request(v.Number)
		}
	case "Jobs":
		repository["object"] = s.commit(v)
	case "PullRequestCreate":
		return s.create(v)
	case "AddComment", "AddReply":
		return s.comment(v)
	default:
		return failed("", "The stand-in does not know the operation "+operation)
	}
	return data("repository", repository)
}

func (s *Server) list(v variables) object {
	nodes := []object{}
	states := slices.Concat(v.State, v.States)
	for i, r := range slices.Backward(s.state.Requests) {
		sameEnds := cmp.Or(v.HeadBranch, v.HeadRefName, r.Branch) == r.Branch && cmp.Or(v.BaseBranch, r.Base) == r.Base
		if r.Repo == v.repo() && sameEnds && (len(states) == 0 || slices.Contains(states, r.State)) {
			nodes = append(nodes, s.request(i+1))
		}
	}
	return object{"nodes": nodes, "totalCount": len(nodes)}
}

func (s *Server) url(number int) string {
	return fmt.Sprintf("http://%s/%s/pull/%d", Host, s.state.Requests[number-1].Repo, number)
}

func (s *Server) request(number int) object {
	r := s.state.Requests[number-1]
	base, head := s.Tip(r.Repo, r.Base), s.Tip(r.HeadRepo, r.Branch)
	node := object{
		"id": fmt.Sprint(number), "number": number, "url": s.url(number), "title": r.Title, "body": r.Body, "state": r.State,
		"mergeable": "MERGEABLE", "mergeStateStatus": "CLEAN", "mergeCommit": nil,
		"baseRefName": r.Base, "baseRef": object{"target": object{"oid": base}},
		"headRefName": r.Branch, "headRefOid": head, "headRepositoryOwner": object{"login": path.Dir(r.HeadRepo)},
		"headRepository":    object{"nameWithOwner": r.HeadRepo, "viewerPermission": "READ"},
		"isCrossRepository": r.HeadRepo != r.Repo, "maintainerCanModify": r.HeadRepo != r.Repo,
	}
	if r.HeadRepo == r.Repo || path.Dir(r.HeadRepo) == Viewer {
		node["headRepository"] = object{"nameWithOwner": r.HeadRepo, "viewerPermission": strings.ToUpper(s.access(r.HeadRepo, Viewer))}
	}
	if _, err := s.Git(r.Repo, "merge-tree", "--write-tree", base, head); err != nil {
		node["mergeable"], node["mergeStateStatus"] = "CONFLICTING", "DIRTY"
	}
	if r.MergedAs != "" {
		node["mergeCommit"] = object{"oid": r.MergedAs}
	}
	for field, value := range r.Fields {
		node[field] = value
		if value == "true" || value == "false" {
			node[field] = value == "true"
		}
	}
	return node
}

func (s *Server) create(v variables) object {
	in := v.Input
	r := &Request{Repo: in.RepositoryID, Base: in.BaseRefName, HeadRepo: in.RepositoryID, Branch: in.HeadRefName,
		Title: in.Title, Body: in.Body, State: "OPEN"}
	if owner, branch, fork := strings.Cut(in.HeadRefName, ":"); fork {
		r.HeadRepo, r.Branch = owner+"/"+path.Base(r.Repo), branch
	}
	if s.Tip(r.HeadRepo, r.Branch) == "" {
		return failed("UNPROCESSABLE", "Head ref must be a branch")
	}
	s.state.Requests = append(s.state.Requests, r)
	number := len(s.state.Requests)
	return data("createPullRequest", object{"pullRequest": object{"id": fmt.Sprint(number), "url": s.url(number)}})
}

// pageSize is far below what a query asks for, so that short lists have several pages.
const pageSize = 2

func page(nodes []object, after string) object {
	start, _ := strconv.Atoi(after)
	end := min(start+pageSize, len(nodes))
	info := object{"hasNextPage": end < len(nodes), "endCursor": nil}
	if end > start {
		info["endCursor"] = strconv.Itoa(end)
	}
	return object{"nodes": nodes[start:end], "pageInfo": info}
}

func (s *Server) discussion(v variables) object {
	r := s.state.Requests[v.Number-1]
	var comments, reviews, threads []object
	inThread := map[string][]object{}
	for _, c := range r.Comments {
		// Every author is a member, since that says nothing of what they may do.
		node := object{"id": c.ID, "url": s.url(v.Number) + "#" + c.ID, "body": c.Body, "authorAssociation": "MEMBER",
			"author": object{"__typename": "User", "login": c.Author}, "viewerDidAuthor": c.Author == Viewer}
		if login, isApp := strings.CutSuffix(c.Author, "[bot]"); isApp {
			node["author"] = object{"__typename": "Bot", "login": login}
		}
		canPush := s.access(r.Repo, c.Author) != "read"
		switch {
		case c.Review != "":
			node["state"], node["authorCanPushToRepository"] = c.Review, canPush
			reviews = append(reviews, node)
		case c.Thread != "":
			if inThread[c.Thread] == nil {
				threads = append(threads, object{"id": fmt.Sprint(v.Number, ":", c.Thread), "path": c.Thread, "line": 1, "isResolved": c.Resolved})
			}
			inThread[c.Thread] = append(inThread[c.Thread], node)
			// A comment on some lines is always part of a review, which need have no text.
			reviews = append(reviews, object{"id": "R" + c.ID, "state": "COMMENTED", "author": node["author"], "authorCanPushToRepository": canPush})
		default:
			comments = append(comments, node)
		}
	}
	for _, thread := range threads {
		thread["comments"] = object{"nodes": inThread[fmt.Sprint(thread["path"])]}
	}
	return object{"comments": page(comments, v.Comments), "reviews": page(reviews, v.Reviews), "reviewThreads": page(threads, v.Threads)}
}

func (s *Server) comment(v variables) object {
	id, thread, _ := strings.Cut(v.To, ":")
	number, _ := strconv.Atoi(id)
	if number < 1 || number > len(s.state.Requests) {
		return failed("NOT_FOUND", "Could not resolve to a node with the global id of "+v.To)
	}
	s.state.Add(s.state.Requests[number-1], Comment{Author: Viewer, Body: v.Body, Thread: thread})
	return data("added", object{"clientMutationId": nil})
}

func (s *Server) commit(v variables) object {
	// GitHub queues a suite for every app that is installed, whether or not it ever runs.
	suites := []object{{"databaseId": 1, "status": "QUEUED"}}
	suite := object{"databaseId": 2, "status": "COMPLETED", "conclusion": "SUCCESS",
		"workflowRun": object{"event": "pull_request", "workflow": object{"name": "CI"}}}
	var jobs []object
	reported, has := s.state.Jobs[v.Commit]
	if !has {
		reported = s.state.Jobs[""]
	}
	for _, job := range reported {
		if strings.Contains(job.Name, "/") {
			jobs = append(jobs, object{"context": job.Name, "state": job.Conclusion, "description": job.Log})
			continue
		}
		suites = append(suites[:1], suite)
		node := object{"databaseId": job.ID, "name": job.Name, "status": "COMPLETED", "conclusion": job.Conclusion, "checkSuite": suite,
			"detailsUrl": fmt.Sprintf("http://%s/%s/actions/runs/2/job/%d", Host, v.repo(), job.ID)}
		if job.Conclusion == "PENDING" {
			node["status"], node["conclusion"] = "IN_PROGRESS", nil
		}
		jobs = append(jobs, node)
	}
	commit := object{"statusCheckRollup": nil, "checkSuites": page(suites, v.Suites)}
	if len(jobs) > 0 {
		commit["statusCheckRollup"] = object{"contexts": page(jobs, v.Jobs)}
	}
	if parent, err := s.Git(v.repo(), "rev-parse", "--verify", "--quiet", v.Commit+"^"); err == nil {
		commit["parents"] = object{"nodes": []object{{"oid": parent}}}
	}
	return commit
}
