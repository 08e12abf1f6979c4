package account

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/text"
)

// ann has every path that she is asked for.
func ann(env ...string) Person {
	return Person{Env: append([]string{"HOME=/home/ann"}, env...), UID: 1000, Glob: func(pattern string) []string { return []string{pattern} }}
}

func TestVariablesLeadToWhatIsClosed(t *testing.T) {
	x := ann(
		"KUBECONFIG=/work/a:/work/b", "DOCKER_HOST=unix:///work/docker.sock", "TMUX=/work/tmux,12,0", "CONTAINER_HOST=tcp://host:2375",
		"DBUS_SESSION_BUS_ADDRESS=unix:path=/work/bus,guid=1", "AWS_CONFIG_FILE=/dev/null", "DOCKER_CONFIG=/home/ann",
		"XDG_CONFIG_HOME=/work/xdg",
	).Close(Loan{})
	closed := slices.Concat(x.Files, x.Sockets)
	for path, want := range map[string]bool{
		"/work/a": true, "/work/b": true, "/work/docker.sock": true, "/work/tmux": true, "/work/bus": true, "/work/xdg/gh/hosts.yml": true,
		"/tmp/tmux-1000/default": true, "/run/user/1000/bus": true, "/home/ann/.config/gcloud": true,
		"/host": false, "/dev/null": false, "/home/ann/.npmrc": false, "/home/ann/.cargo/credentials.toml": false, "/run/postgresql": false,
	} {
		if text.Within(path, closed...) != want {
			t.Errorf("%s: closed is %v", path, !want)
		}
	}
}

func TestALoanOpensNoMoreThanItNames(t *testing.T) {
	p := ann("SSH_AUTH_SOCK=/work/agent", "GH_TOKEN=shell", "AWS_PROFILE=prod", "KUBECONFIG=/work/kube")
	for _, tc := range []struct {
		loan       Loan
		kept, open string
	}{
		{Loan{}, "", ""},
		{Loan{With: []string{"ssh"}}, "SSH_AUTH_SOCK=/work/agent", "/work/agent /home/ann/.ssh"},
		{Loan{With: []string{"/work/agent"}}, "SSH_AUTH_SOCK=/work/agent", "/work/agent"},
		{Loan{With: []string{"~/.aws"}}, "", "/home/ann/.aws"},
		{Loan{Variables: []string{"GH_TOKEN=aside", "AWS_SESSION_TOKEN=unasked"}}, "GH_TOKEN=aside", ""},
		{Loan{Variables: []string{"KUBECONFIG=/work/kube"}}, "KUBECONFIG=/work/kube", "/work/kube"},
	} {
		x := p.Close(tc.loan)
		kept := slices.DeleteFunc(x.Env, func(pair string) bool {
			return strings.HasPrefix(pair, "GIT_") || strings.HasPrefix(pair, "HOME=") || pair == "NETRC=/dev/null"
		})
		open := slices.DeleteFunc([]string{"/work/agent", "/work/kube", "/home/ann/.ssh", "/home/ann/.aws"}, func(path string) bool {
			return text.Within(path, slices.Concat(x.Files, x.Sockets)...)
		})
		if strings.Join(kept, " ") != tc.kept || strings.Join(open, " ") != tc.open {
			t.Errorf("%+v keeps %q and opens %q", tc.loan, kept, open)
		}
	}
}

func TestThePersonsOwnGitSettingsStay(t *testing.T) {
	env := ann("GIT_CONFIG_PARAMETERS='a.b'='c'").Close(Loan{}).Env
	if getenv(env, "GIT_CONFIG_PARAMETERS") != "'a.b'='c' 'credential.helper='" {
		t.Errorf("got %q", env)
	}
}

func TestHints(t *testing.T) {
	p := ann("GH_TOKEN=x", "XDG_RUNTIME_DIR=/run/user/1000")
	p.Glob = func(path string) []string {
		has := []string{"/home/ann/.aws", "/home/ann/.kube", "/run/user/1000", "/run/user/1000/docker.sock", "/tmp/tmux-1000"}
		return slices.DeleteFunc(has, func(own string) bool { return own != path })
	}
	for output, want := range map[string]string{
		"cat: /home/ann/.aws/config: Permission denied":               "aws",
		"Unable to locate credentials\nKeyError: 'GH_TOKEN'":          "aws gh",
		"dial unix /run/user/1000/docker.sock: permission denied":     "docker",
		"error connecting to /tmp/tmux-1000/default (not permitted)":  "/tmp/tmux-1000",
		"fatal: could not read Username for 'https://git.example': x": "~/.git-credentials",
		// These are harmless, lent already, or not hers.
		"XDG_RUNTIME_DIR=/run/user/1000 MY_GH_TOKEN /home/ann/.aws-sam": "",
		"open /home/ann/.kube/config: no such context":                  "",
		"Please run 'az login'; AWS_PROFILE is not set":                 "",
	} {
		w := p.Close(Loan{With: []string{"kube"}}).Watch()
		for _, b := range []byte(output) {
			fmt.Fprintf(w, "%c", b)
		}
		if got := strings.Join(w.Found(), " "); got != want {
			t.Errorf("%q gives %q, want %q", output, got, want)
		}
	}
}

func TestOnlyRegistriesKeepTheirNetrcLogins(t *testing.T) {
	files := map[string]string{
		"/home/ann/.config/go/env": "GOPRIVATE=github.com/team\nGOPROXY=https://go.example/api,direct\n",
		"/home/ann/.netrc": "# the machine go.example\r\nmachine github.com login ann password machine\r\n" +
			"machine go.example\r\n login ann\r\n password \"a b\"\r\ndefault login any password secret\r\n",
	}
	got := ann("HOMEPAGE=https://github.com").RegistryLogins(func(path string) []byte { return []byte(files[path]) })
	if want := "machine go.example\nlogin ann\npassword \"a b\"\n"; got != want {
		t.Errorf("got %q", got)
	}
}
