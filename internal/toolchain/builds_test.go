package toolchain

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/machinetest"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/sandbox"
)

// site is a person with a home folder of their own, and a step of theirs.
type site struct {
	Site
	user string
	home home.Home
}

func newSite(t *testing.T) *site {
	user, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	h := home.At(filepath.Join(user, "rondo"))
	s := &site{user: user, home: h, Site: Site{
		Env:      []string{"HOME=" + user, "PATH=" + os.Getenv("PATH")},
		Checkout: filepath.Join(user, "my projéct"), Tree: filepath.Join(h.Trees(), "tree"),
		Caches: h.Caches("p"), Temp: filepath.Join(h.Dir, "tmp"),
	}}
	write(t, s.Checkout, "README", "")
	write(t, s.Tree, "README", "")
	return s
}

// need skips the test unless the command works here, and returns its output.
func need(t *testing.T, program string, args ...string) string {
	t.Helper()
	machinetest.Sandbox(t)
	out, err := exec.Command(program, args...).Output()
	if err != nil {
		machinetest.Lacks(t, fmt.Sprintf("this test needs %s %q: %v", program, args, err))
	}
	t.Parallel()
	return strings.TrimSpace(string(out))
}

func shell(t *testing.T, c proc.Command, script string) (string, bool) {
	t.Helper()
	var out strings.Builder
	c.Args = []string{"bash", "-ec", script}
	exit, err := proc.Run(t.Context(), c, &out)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), exit.Code == 0
}

// asPerson runs a script in the checkout, with no sandbox.
func (s *site) asPerson(t *testing.T, script string) string {
	t.Helper()
	out, ok := shell(t, proc.Command{Dir: s.Checkout, Env: s.Env}, script)
	if !ok {
		t.Fatalf("%s:\n%s", script, out)
	}
	return strings.TrimSpace(out)
}

// want runs a script in the tree under the default policy.
func (s *site) want(t *testing.T, script string, pass bool, text string) {
	t.Helper()
	tools, err := Prepare(s.Site)
	if err != nil {
		t.Fatal(err)
	}
	policy, err := sandbox.Default(sandbox.Layout{
		Home: s.home, UserHome: s.user, Workspace: s.Tree, Temp: s.Temp, Caches: []string{s.Caches},
		Project: []string{s.Checkout}, Hidden: append(tools.Unreadable, s.Hidden...), UserCache: tools.UserCache,
	})
	if err != nil {
		t.Fatal(err)
	}
	if out, ok := shell(t, proc.Command{Dir: s.Tree, Env: tools.Env, Policy: &policy}, script); ok != pass || !strings.Contains(out, text) {
		t.Errorf("%s: passed is %v, with:\n%s", script, ok, out)
	}
}

func TestGoBuildsFromThePersonsDownloads(t *testing.T) {
	s := goSite(t)
	s.Env = append(s.Env, "GONOSUMDB=example.com")
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	file, _ := w.Create("example.com/dep@v1.0.0/dep.go")
	fmt.Fprint(file, "package dep\nconst N = 53\n")
	w.Close()
	write(t, s.user+"/go/pkg/mod/cache/download/example.com/dep/@v", "v1.0.0.zip", archive.String(), "v1.0.0.mod", "module example.com/dep\n")
	write(t, s.Tree, "go.mod", "module m\ngo 1.22\nrequire example.com/dep v1.0.0\n", "m_test.go", `package m
import ("testing"; "example.com/dep")
func TestDep(t *testing.T) { t.TempDir(); t.Log("weeks:", dep.N) }`)
	s.want(t, "go mod tidy; go test -v -vet=off", true, "weeks: 53")
}

func TestNodeInstallsAndTests(t *testing.T) {
	node := need(t, "node", "-p", "process.execPath")
	machinetest.Program(t, "npm")
	s := newSite(t)
	s.Env = append(s.Env, "PATH="+filepath.Dir(node)+":"+os.Getenv("PATH"), "npm_config_offline=true", "npm_config_update_notifier=false")
	write(t, s.Tree, "package/package.json", `{"name":"dep","version":"1.0.0"}`, "package/index.js", "module.exports = 53",
		"package.json", `{"dependencies":{"dep":"file:dep.tgz"},"scripts":{"test":"node test.js"}}`,
		"test.js", `console.log("weeks: " + require("dep"))`)
	s.want(t, "tar czf dep.tgz package; npm install --package-lock-only; npm ci; npm test", true, "weeks: 53")
}

func TestRustBuildsFromThePersonsCrates(t *testing.T) {
	if _, err := exec.LookPath("rustc"); err != nil {
		t.Skip("Rust is not installed")
	}
	root := need(t, "rustc", "--print", "sysroot")
	s := newSite(t)
	s.Env = append(s.Env, "PATH="+root+"/bin:/usr/bin:/bin", "CARGO_NET_OFFLINE=true")
	write(t, s.Checkout, "weeks-1.0.0/Cargo.toml", "[package]\nname = \"weeks\"\nversion = \"1.0.0\"\n",
		"weeks-1.0.0/src/lib.rs", "pub const N: u8 = 53;")
	crate, _ := os.ReadFile(s.asPerson(t, `tar czf crate weeks-1.0.0; echo "$PWD/crate"`))
	sum := fmt.Sprintf("%x", sha256.Sum256(crate))
	if version := s.asPerson(t, "cargo -V"); version < "cargo 1.85" {
		t.Skipf("%s names its registry folders differently", version)
	}
	const registry = "index.crates.io-1949cf8c6b5b557f"
	write(t, s.user+"/.cargo", "config.toml", "[env]\nLABEL = \"weeks\"\n",
		"registry/cache/"+registry+"/weeks-1.0.0.crate", string(crate),
		"registry/index/"+registry+"/config.json", `{"dl":"https://crates.example"}`,
		"registry/index/"+registry+"/.cache/we/ek/weeks", "\x03\x02\x00\x00\x00etag: x\x001.0.0\x00"+
			`{"name":"weeks","vers":"1.0.0","deps":[],"features":{},"cksum":"`+sum+"\"}\x00")
	write(t, s.Tree, "Cargo.toml", "[package]\nname = \"m\"\nversion = \"0.1.0\"\n[dependencies]\nweeks = \"1\"\n",
		"Cargo.lock", "[[package]]\nname = \"weeks\"\nversion = \"1.0.0\"\n"+
			"source = \"registry+https://github.com/rust-lang/crates.io-index\"\nchecksum = \""+sum+"\"\n",
		"src/main.rs", `fn main() {} #[test] fn t() { println!("{}: {}", env!("LABEL"), weeks::N) }`)
	s.want(t, "cargo test -- --nocapture", true, "weeks: 53")
}

// pythonSite has a virtual environment in the checkout and on the PATH. It
// returns that environment's site-packages too.
func pythonSite(t *testing.T, imports string) (*site, string) {
	python := need(t, "python3", "-c", "import sys, "+imports+"; print(sys.executable)")
	s := newSite(t)
	s.asPerson(t, python+" -m venv --without-pip --system-site-packages .venv")
	s.Env = append(s.Env, "PATH="+s.Checkout+"/.venv/bin:/usr/bin:/bin", "LANG=C.UTF-8")
	return s, s.asPerson(t, `python3 -c 'import site; print(site.getsitepackages()[0])'`)
}

func TestAnEditableSrcLayoutImportsFromTheTree(t *testing.T) {
	s, packages := pythonSite(t, "venv")
	write(t, s.Checkout, "src/weeks/__init__.py", "N = 52", "src/deleted.py", "")
	write(t, s.Tree, "src/weeks/__init__.py", "N = 53")
	// This line is all that "pip install -e ." leaves for a src layout.
	write(t, packages, "__editable__.weeks-1.0.pth", s.Checkout+"/src\n", "dep.py", "", "theirs/sitecustomize.py", "print('theirs ran')")
	const show = ` -c 'import dep, weeks, multiprocessing; multiprocessing.Lock(); print("weeks:", weeks.N)'`
	if got := s.asPerson(t, "python3"+show); got != "weeks: 52" {
		t.Fatalf("the install is not editable: %s", got)
	}
	s.want(t, "python3"+show, true, "weeks: 53")
	s.want(t, "python3 -c 'import deleted'", false, "No module named")
	s.want(t, "PYTHONPATH=. python3"+show, false, "denied")
	s.Env = append(s.Env, "PYTHONPATH="+packages+"/theirs")
	s.want(t, "python3"+show, true, "theirs ran\nweeks: 53")
}

func TestAnEditableFlatLayoutImportsFromTheTree(t *testing.T) {
	s, packages := pythonSite(t, "venv")
	write(t, s.Checkout, "weeks/__init__.py", "N = 52")
	write(t, s.Tree, "weeks/__init__.py", "N = 53")
	write(t, packages, "weeks.pth", s.Checkout)
	s.want(t, `cd /; python3 -c 'import weeks; print(weeks.N)'`, true, "53")
	s.want(t, `python3 -I -c 'import weeks'`, false, "denied")
}

func TestEditableImportHooksAreMapped(t *testing.T) {
	s, packages := pythonSite(t, "setuptools.command.editable_wheel as e; e._finder_template")
	write(t, s.Checkout, "lib/__init__.py", "N = 52", "other/__init__.py", "N = 52", "built.py", "")
	write(t, s.Tree, "lib/__init__.py", "N = 53", "other/__init__.py", "N = 53")
	hook := s.asPerson(t, `python3 -W ignore -c 'import os; from setuptools.command.editable_wheel import _finder_template as t
print(t("w", {"weeks": os.path.abspath("lib")}, {}))'`)
	write(t, packages, "__editable___w_finder.py", hook, "w.pth", "import __editable___w_finder as f; f.install()\nimport _other_editable\n",
		"_other_editable.py", fmt.Sprintf(`import sys, importlib.util
class Finder:
    def find_spec(self, name, path, target=None):
        file = {"other": "/other/__init__.py", "built": "/built.py"}.get(name)
        return file and importlib.util.spec_from_file_location(name, %q + file)
sys.meta_path.append(Finder())`, s.Checkout))
	s.want(t, `cd /; python3 -c 'import weeks, other; print(weeks.N, other.N)'`, true, "53 53")
	s.want(t, `python3 -c 'import built'`, false, "--setup")
	s.want(t, `PYTHONPATH= python3 -c 'import weeks'`, false, "denied")
}

func TestBundlerInstallsWithoutWritingToThePersonsGems(t *testing.T) {
	bundler := need(t, "ruby", "-e", `puts Gem.bin_path("bundler", "bundle")`)
	s := newSite(t)
	write(t, s.Tree, "Gemfile", "source 'https://gems.invalid'\ngem 'weeks'\n", "lib/weeks.rb", "puts 'weeks: 53'",
		"vendor/cache/.keep", "",
		"weeks.gemspec", `Gem::Specification.new("weeks", "1") { |s| s.summary, s.author, s.files = "w", "w", ["lib/weeks.rb"] }`)
	write(t, s.user, ".bundle/config", "BUNDLE_PATH: \"~/gems\"\n", "gems/README", "")
	install := "gem build -o vendor/cache/weeks-1.gem && rm -r lib && ruby " + bundler + " install --local"
	s.want(t, install+" && ruby "+bundler+" exec ruby -rweeks -e ''", true, "weeks: 53")
}

func TestPnpmInstallsWithoutWritingToThePersonsStore(t *testing.T) {
	pnpm := filepath.Join(os.Getenv("RONDO_TEST_RUNNERS"), "node_modules/.bin/pnpm")
	need(t, "test", "-x", pnpm)
	s := newSite(t)
	write(t, s.user, ".npmrc", "update-notifier=false\nstore-dir="+s.user+"/store\n")
	write(t, s.Tree, "package/package.json", `{"name":"dep","version":"1.0.0"}`, "package/index.js", "module.exports = 53",
		"package.json", `{"dependencies":{"dep":"file:dep.tgz"}}`)
	s.want(t, "tar czf dep.tgz package; "+pnpm+` install; node -p '"weeks: " + require("dep")'`, true, "weeks: 53")
}
