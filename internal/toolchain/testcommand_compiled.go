package toolchain

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/rondo/rondo/internal/text"
)

func goTests(p layout, dir string) candidate {
	c := candidate{sources: len(p.under(p.folder, "*.go")), noTests: len(p.under(p.folder, "*_test.go")) == 0}
	if p.has(dir, "go.mod") && (c.sources > 0 || dir == p.folder) {
		c.run = "go test ./..."
	} else if dir == p.folder && p.has(dir, "go.work") {
		// "./..." does not reach into a workspace's modules.
		work, err := modfile.ParseWork("go.work", []byte(p.read(dir, "go.work")), nil)
		if err != nil || len(work.Use) == 0 {
			return candidate{}
		}
		c.run = "go test"
		for _, module := range work.Use {
			c.run += " " + text.ShellQuote("./"+path.Join(module.Path, "..."))
		}
	}
	return c
}

func rustTests(p layout, dir string) candidate {
	// Without the flag, a test that fails already would keep the later test programs from ever running.
	c := candidate{run: "cargo test --no-fail-fast", sources: len(p.under(p.folder, "*.rs"))}
	if !p.has(dir, "Cargo.toml") || c.sources == 0 {
		return candidate{}
	}
	// A workspace whose top is a package too would test only that package.
	manifest := p.read(dir, "Cargo.toml")
	if strings.Contains(manifest, "[workspace]") && strings.Contains(manifest, "[package]") && !strings.Contains(manifest, "default-members") {
		c.run += " --workspace"
	}
	return c
}

func jvmTests(p layout, dir string) candidate {
	c := candidate{sources: len(p.under(p.folder, "*.java", "*.kt", "*.scala", "*.groovy"))}
	gradle := p.has(dir, "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")
	switch gradlew := p.nearest(dir, "gradlew"); {
	case gradle && gradlew != "":
		// Gradle tests the project of the folder that it is started in.
		c.run = p.from(dir, layout{folder: dir}.wayTo(gradlew)+"/gradlew test")
	case p.has(dir, "pom.xml"):
		c.run = mavenTests(p, dir)
	case gradle:
		c.run = p.from(dir, "gradle test")
	}
	return c
}

// mavenTests starts at the top of a build with several modules, since a module needs its siblings built.
func mavenTests(p layout, module string) string {
	top := module
	for _, dir := range selfAndParents(module)[1:] {
		if strings.Contains(p.read(dir, "pom.xml"), "<module>") {
			top = dir
		}
	}
	run := "mvn -B test"
	if wrapper := p.nearest(top, "mvnw"); wrapper != "" {
		run = layout{folder: top}.wayTo(wrapper) + "/mvnw -B test"
	}
	if top != module {
		run += " -am -pl " + text.ShellQuote(strings.TrimPrefix(module, top+"/"))
	}
	return p.from(top, run)
}

func cmakeTests(p layout, dir string) candidate {
	isProject := regexp.MustCompile(`(?im)^\s*project\s*\(`)
	hasTests := regexp.MustCompile(`(?im)^\s*(enable_testing\s*\(|include\s*\(\s*CTest\b)`)
	lists := p.read(dir, "CMakeLists.txt")
	if !isProject.MatchString(lists) || !hasTests.MatchString(lists) {
		return candidate{}
	}
	build := "build"
	if p.has(dir, build) || len(p.under(path.Join(dir, build), "*")) > 0 {
		build = "build-tests"
	}
	steps := []string{"cmake -S . -B " + build}
	// The agent runs this too, and what it builds must not be saved as its work.
	ignores := regexp.MustCompile(`(?m)^/?(\*\*/|\*)?(` + build + `|(build|\[Bb\]uild)\*|\[Bb\]` + build[1:] + `)(/\*{0,2})?\s*$`)
	if !ignores.MatchString(p.read(dir, ".gitignore")) {
		steps = append(steps, "echo '*' > "+build+"/.gitignore")
	}
	steps = append(steps, "cmake --build "+build+" -j 4", "ctest --test-dir "+build+" --output-on-failure")
	return candidate{run: p.from(dir, strings.Join(steps, " && ")), sources: len(p.under(p.folder, "*.[ch]", "*.cc", "*.[ch]pp", "*.cxx"))}
}

func makeTests(p layout, dir string) string {
	names := []string{"GNUmakefile", "makefile", "Makefile"}
	i := slices.IndexFunc(names, func(name string) bool { return p.has(dir, name) })
	if i < 0 {
		return ""
	}
	makefile := p.read(dir, names[i])
	for _, target := range []string{"test", "check", "tests"} {
		if regexp.MustCompile(`(?m)^([\w.-]+ +)*` + target + `( +[\w.-]+)* *::?([^:=]|$)`).MatchString(makefile) {
			return p.from(dir, "make "+target)
		}
	}
	return ""
}
