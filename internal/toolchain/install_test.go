package toolchain

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestInstallsFitTheProjectAndTheMachine(t *testing.T) {
	const (
		needs      = `package.json={"dependencies":{}}`
		workspaces = `package.json={"workspaces":[]};package-lock.json;a/` + needs
		many       = "package.json;package-lock.json;pyproject.toml;uv.lock;api/pyproject.toml;api/poetry.lock;" +
			"apps/it's web/package.json;apps/it's web/yarn.lock;apps/it's web/.yarnrc.yml;apps/it's web/package-lock.json;" +
			"lonely/package-lock.json;testdata/package.json;testdata/package-lock.json;.github/package.json;.github/package-lock.json;" +
			"a/b/c/package.json;a/b/c/bun.lock"
	)
	grep, err := exec.LookPath("grep")
	if err != nil {
		t.Fatal(err)
	}
	for _, tc := range []struct{ files, folder, installed, want string }{
		{files: many, installed: "npm uv poetry yarn bun", want: "npm ci;uv sync --frozen;poetry install;yarn install --immutable"},
		{files: many, installed: "npm", want: "npm ci;" + npmInstall},
		{files: many},
		{files: many, folder: "a/b/c/src", installed: "npm poetry yarn bun", want: "npm ci;bun install --frozen-lockfile"},
		{files: needs, installed: "npm", want: npmInstall},
		{files: "package.json={}", installed: "npm"},
		{files: "web/" + needs + ";tests/theirs/" + needs, installed: "npm", want: npmInstall},
		{files: workspaces, installed: "npm", want: "npm ci"},
		{files: workspaces, folder: "a", installed: "npm", want: "npm ci"},
		{files: "package.json={};a/" + needs, folder: "a", installed: "npm", want: npmInstall},
		{files: "requirements.txt;docs/requirements.txt", installed: "python3", want: "python3 /install_requirements.py requirements.txt"},
		{files: "pyproject.toml;uv.lock;requirements.txt", installed: "python3 uv", want: "uv sync --frozen"},
		{files: "Gemfile;spec/a_spec.rb", installed: "bundle", want: "bundle check"},
		{files: "Gemfile;Gemfile.lock;index.md", installed: "bundle"},
	} {
		tree, bin := t.TempDir(), programs(t, tc.installed)
		if err := os.Symlink(grep, filepath.Join(bin, "grep")); err != nil {
			t.Fatal(err)
		}
		texts := parseFiles(tc.files)
		for name, text := range texts {
			write(t, tree, name, text)
		}
		var ran []string
		for _, install := range InstallsFor(maps.Keys(texts), tc.folder) {
			cmd := exec.CommandContext(t.Context(), "sh", "-c", install.Run)
			cmd.Dir = tree
			cmd.Env = []string{"PATH=" + bin}
			out, err := cmd.Output()
			if _, tracked := texts[install.Lockfile]; err != nil || !tracked {
				t.Errorf("%+v: %v", install, err)
			}
			if len(out) > 0 {
				ran = append(ran, strings.TrimSpace(string(out)))
			}
		}
		if got := strings.Join(ran, ";"); got != tc.want {
			t.Errorf("%q in %q with %q: ran %q, want %q", tc.files, tc.folder, tc.installed, got, tc.want)
		}
	}
}
