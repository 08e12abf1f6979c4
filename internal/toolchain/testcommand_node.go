package toolchain

import (
	"encoding/json"
	"path"
	"regexp"
	"slices"
	"strings"
)

type packageJSON struct {
	Scripts        map[string]string
	Workspaces     json.RawMessage
	PackageManager string
}

func (p layout) packageJSON(dir string) (manifest packageJSON) {
	_ = json.Unmarshal([]byte(p.read(dir, "package.json")), &manifest) // A broken one has no scripts.
	return manifest
}

func nodeTests(p layout, dir string) candidate {
	if !p.has(dir, "package.json") {
		return candidate{}
	}
	manifest, manager := p.packageJSON(dir), p.packageManager(dir)
	c := candidate{run: manifest.testScript(manager), sources: len(p.under(p.folder, "*.[jt]s", "*.[jt]sx", "*.[cm][jt]s", "*.vue"))}
	if c.run == "" && manifest.Scripts["test"] == "" && dir == p.folder && p.membersHaveTests(dir) {
		if p.has(dir, "pnpm-workspace.yaml") && manager == "pnpm" {
			c.run = "pnpm -r test"
		} else if manifest.Workspaces != nil {
			c.run = "npm test --workspaces --if-present"
		}
	}
	// A package manager looks upwards for a package.json, but stops at the first.
	if c.run != "" && p.nearest(p.folder, "package.json") != dir {
		c.run = p.from(dir, c.run)
	}
	return c
}

// membersHaveTests reports whether packages below a folder have test scripts, and all of those run as they are.
func (p layout) membersHaveTests(dir string) bool {
	some := false
	for _, file := range p.under(dir, "package.json") {
		member := p.packageJSON(path.Dir(file))
		if member.Scripts["test"] == "" {
			continue
		}
		if !strings.HasSuffix(member.testScript("npm"), "npm test") {
			return false
		}
		some = true
	}
	return some
}

// packageManager returns the one that the project uses if it is installed, and otherwise npm, which runs the same scripts.
func (p layout) packageManager(dir string) string {
	for _, dir := range selfAndParents(dir) {
		manager, _, _ := strings.Cut(p.packageJSON(dir).PackageManager, "@")
		for _, i := range installers {
			if manager == "" && i.manifest == "package.json" && i.lockfile != "" && p.has(dir, i.lockfile) {
				manager = i.program()
			}
		}
		if slices.Contains([]string{"pnpm", "yarn", "bun"}, manager) && p.program(manager) != "" {
			return manager
		} else if manager != "" {
			break
		}
	}
	return "npm"
}

// testScript returns the command that runs the package's tests once, or "".
func (m packageJSON) testScript(manager string) string {
	watches := regexp.MustCompile(`--watch(All)?(\s|$|=true)|\b(vitest|jest|mocha|ava)\b[^&|;]*\s-w\s*($|[&|;-])|\bvitest (watch|dev)\b|` +
		`\bnodemon\b|\bcypress open\b|:watch\b|--ui\b`)
	watchesOutsideCI := regexp.MustCompile(`\b(react-scripts|craco|react-app-rewired) test\b|\bvitest\s*($|[&|;]|--cov)`)
	for _, name := range []string{"test", "test:ci", "test:run", "test:once", "test:unit"} {
		script := m.Scripts[name]
		if strings.TrimSpace(script) == "" || strings.Contains(script, "no test specified") || watches.MatchString(script) {
			continue
		}
		run := manager + " run " + name
		// "bun test" is Bun's own runner, and not the script.
		if name == "test" && manager != "bun" {
			run = manager + " test"
		}
		switch {
		case watchesOutsideCI.MatchString(script):
			return "CI=true " + run
		case strings.TrimSpace(script) == "ng test":
			return "npm run " + name + " -- --watch=false"
		case strings.Contains(script, "karma start") && !strings.Contains(script, "--single-run"):
			return "npm run " + name + " -- --single-run"
		}
		return run
	}
	// These two take the last word on watching.
	if script := m.Scripts["test"]; regexp.MustCompile(`^(jest|vitest)( --[\w=-]+)*$`).MatchString(script) {
		if strings.HasPrefix(script, "jest") {
			return "npm test -- --watch=false --watchAll=false"
		}
		return "npm test -- --run"
	}
	return ""
}
