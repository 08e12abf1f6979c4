package toolchain

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/rondo/rondo/internal/home"
)

func (p userEnv) gradleHome() string { return cmp.Or(p.get("GRADLE_USER_HOME"), p.inHome(".gradle")) }
func (p userEnv) mavenHome() string  { return cmp.Or(p.get("MAVEN_USER_HOME"), p.inHome(".m2")) }

var mavenRepositoryOption = regexp.MustCompile(`-Dmaven\.repo\.local=(\S+)`)

func (p userEnv) mavenRepository() string {
	if option := mavenRepositoryOption.FindStringSubmatch(p.get("MAVEN_OPTS")); option != nil {
		return option[1]
	}
	var settings struct {
		LocalRepository string `xml:"localRepository"`
	}
	readXML(p.inHome(".m2/settings.xml"), &settings)
	named := strings.NewReplacer("${user.home}", p.inHome(""), "${env.HOME}", p.inHome("")).Replace(settings.LocalRepository)
	return cmp.Or(strings.TrimSpace(named), p.inHome(".m2/repository"))
}

// readXML leaves into as it is if the file is missing or wrong, which its own tool will report.
func readXML(file string, into any) {
	content, _ := os.ReadFile(file)
	decoder := xml.NewDecoder(bytes.NewReader(content))
	decoder.CharsetReader = charset.NewReaderLabel
	_ = decoder.Decode(into)
}

// jvmVariables give Maven and Gradle folders of their own in the caches.
func jvmVariables(user userEnv, s Site) []string {
	vars := []string{"MAVEN_USER_HOME=" + filepath.Join(s.Caches, "maven"), "GRADLE_USER_HOME=" + filepath.Join(s.Caches, "gradle")}
	// A daemon keeps the sandbox of the step that started it, so no other step may find it.
	vars = append(vars, withJavaOption(user, "GRADLE_OPTS", `"-Dorg.gradle.daemon.registry.base=`+filepath.Join(s.Temp, "gradle")+`"`))
	repository := "-Dmaven.repo.local=" + filepath.Join(s.Caches, "maven", "repository")
	if strings.ContainsAny(repository, " \t*?[") {
		// Maven's script cannot pass such a path on. This variable is the second choice, as every JVM prints it.
		vars = append(vars, withJavaOption(user, "JAVA_TOOL_OPTIONS", `"`+repository+`"`))
	} else {
		vars = append(vars, withJavaOption(user, "MAVEN_OPTS", repository))
	}
	// From version 6.2 Gradle reads the person's downloads in place.
	if theirs := filepath.Join(user.gradleHome(), "caches"); user.get("GRADLE_RO_DEP_CACHE") == "" && home.Exists(theirs+"/modules-2") {
		vars = append(vars, "GRADLE_RO_DEP_CACHE="+theirs)
	}
	return vars
}

func withJavaOption(user userEnv, variable, option string) string {
	return variable + "=" + strings.TrimSpace(user.get(variable)+" "+option)
}

// seedJVMCaches gives the caches the person's settings, and what they have downloaded for the tree's build tool.
func seedJVMCaches(user userEnv, s Site) {
	caches, err := os.OpenRoot(s.Caches)
	if err != nil {
		return
	}
	defer caches.Close()
	linkSettings(caches, user.gradleHome(), "gradle", "gradle.properties", "init.gradle", "init.gradle.kts", "init.d")
	if builtWith(s.Tree, "pom.xml") {
		s.mirror(caches, user.mavenRepository(), "maven/repository")
		s.mirror(caches, filepath.Join(user.mavenHome(), "wrapper"), "maven/wrapper")
	}
	if builtWith(s.Tree, "gradlew") {
		s.mirror(caches, filepath.Join(user.gradleHome(), "wrapper"), "gradle/wrapper")
	}
}

// builtWith reports whether a file of that name lies at the top of the tree, or up to maxDepth below it.
func builtWith(tree, name string) bool {
	for depth := range maxDepth + 1 {
		if found, _ := fs.Glob(os.DirFS(tree), strings.Repeat("*/", depth)+name); len(found) > 0 {
			return true
		}
	}
	return false
}

// isTestArchive matches the archives in which Maven installs a project's tests.
func isTestArchive(name string) bool {
	return strings.HasSuffix(name, "-tests.jar") || strings.HasSuffix(name, "-test-sources.jar")
}

// jvmCopies returns the places where Maven and Gradle keep hidden tests, compiled or as reports.
func jvmCopies(user userEnv, checkouts, hidden []string) (places []string) {
	var modules []string
	for _, file := range hidden {
		if module, _, ok := strings.Cut("./"+file, "/src/"); ok {
			modules = append(modules, module)
		}
	}
	slices.Sort(modules)
	for _, module := range slices.Compact(modules) {
		for _, checkout := range checkouts {
			dir := filepath.Join(checkout, module)
			if home.Exists(dir + "/pom.xml") {
				places = append(append(places, dir+"/target"), installedTests(user, dir+"/pom.xml")...)
			}
			if home.Exists(dir+"/build.gradle") || home.Exists(dir+"/build.gradle.kts") {
				places = append(places, dir+"/build", user.gradleHome()+"/caches/build-cache-1", user.gradleHome()+"/daemon")
			}
		}
	}
	return places
}

// installedTests returns the archives of a module's tests in the person's repository.
func installedTests(user userEnv, pom string) []string {
	var module struct {
		Group       string `xml:"groupId"`
		ParentGroup string `xml:"parent>groupId"`
		Artifact    string `xml:"artifactId"`
	}
	readXML(pom, &module)
	dir := filepath.Join(user.mavenRepository(), strings.ReplaceAll(cmp.Or(module.Group, module.ParentGroup), ".", "/"), module.Artifact)
	files, _ := fs.Glob(os.DirFS(dir), "*/*.jar")
	files = slices.DeleteFunc(files, func(file string) bool { return !isTestArchive(file) })
	for i, file := range files {
		files[i] = filepath.Join(dir, file)
	}
	return files
}
