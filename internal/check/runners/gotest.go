package runners

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/proc"
)

const goName = "go test"

// goTest wraps the go program. It adds -json to "go test", and prints the text
// that would have been printed without it.
type goTest struct{}

func (goTest) attach(p *plan) { p.wrappers["go"] = wrapGo }

func wrapGo(c *call) int {
	command, ok := parseGoCommand(c.args, proc.Getenv(c.env, "GOFLAGS"))
	if !ok || command.runsNoTests() {
		return c.passThrough()
	}
	folder := command.flags["C"]
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(c.folder, folder)
	}
	emit := c.record()
	p := &goParser{emit: emit, folder: folder, modules: goModules(c, folder), files: command.files()}
	p.start()
	if only, ok := wantedTests(); ok {
		if args, ok := command.narrowed(c, folder, only); ok {
			emit.mark(partial)
			c.args = args
		}
		if c.args == nil {
			p.end()
			return 0
		}
	}

	printer := &goPrinter{verbose: command.has("v"), local: len(command.packages) == 0}
	events := &lineWriter{each: func(line []byte) {
		e, ok := decodeGoEvent(line)
		p.line(string(line))
		if ok && !command.has("json") {
			printer.print(e)
		} else {
			_, _ = os.Stdout.Write(append(line, '\n'))
		}
	}}
	noPackages := false
	messages := &lineWriter{each: func(line []byte) { noPackages = noPackages || string(line) == "no packages to test" }}
	if !command.has("json") {
		c.args = slices.Insert(c.args, command.flagsAt, "-json")
	}
	code := c.run(events, io.MultiWriter(os.Stderr, messages))
	events.flush()
	printer.end()
	if noPackages {
		emit.mark(foundNone)
	}
	if code < exitSignalled {
		p.end()
	}
	return code
}

// A goCommand is the arguments of "go test".
type goCommand struct {
	flags    map[string]string
	packages []string
	// flagsAt is where a flag may be added: after "test", and after -C, which must come first.
	flagsAt int
	// packagesAt is where the first package stands.
	packagesAt int
}

// goValueFlags are the flags of "go test" that take their value from the next argument.
var goValueFlags = strings.Fields(`C asmflags bench benchtime blockprofile blockprofilerate buildmode compiler count covermode coverpkg
	coverprofile cpu cpuprofile exec fuzz fuzzminimizetime fuzztime gccgoflags gcflags installsuffix ldflags list memprofile memprofilerate
	mod modfile mutexprofile mutexprofilefraction o outputdir overlay p parallel pgo pkgdir run shuffle skip tags timeout toolexec trace vet`)

func parseGoCommand(args []string, goflags string) (command goCommand, isTest bool) {
	command.flags = map[string]string{}
	split := func(arg string) (name, value string, hasValue bool) {
		return strings.Cut(strings.TrimPrefix(strings.TrimLeft(arg, "-"), "test."), "=")
	}
	for flag := range strings.FieldsSeq(goflags) {
		name, value, _ := split(flag)
		command.flags[name] = value
	}
	for i := 0; i < len(args) && args[i] != "-args" && args[i] != "--args"; i++ {
		switch {
		case strings.HasPrefix(args[i], "-"):
			name, value, hasValue := split(args[i])
			if !hasValue && slices.Contains(goValueFlags, name) && i+1 < len(args) {
				i++
				value = args[i]
			}
			command.flags[name] = value
			if name == "C" {
				command.flagsAt = i + 1
			}
		case isTest:
			if len(command.packages) == 0 {
				command.packagesAt = i
			}
			command.packages = append(command.packages, args[i])
		case args[i] == "test":
			isTest = true
			command.flagsAt = i + 1
		default:
			return command, false
		}
	}
	return command, isTest
}

func (c goCommand) has(flag string) bool {
	value, ok := c.flags[flag]
	return ok && value != "false"
}

// runsNoTests also holds for benchmarks and fuzzing, whose output -json would change.
func (c goCommand) runsNoTests() bool {
	return slices.ContainsFunc([]string{"c", "n", "h", "help", "list", "bench", "fuzz"}, c.has) ||
		c.flags["run"] == "^$" || c.flags["count"] == "0" || c.flags["json"] == "false"
}

// files returns one of the files that the command names in place of a package.
func (c goCommand) files() string {
	if i := slices.IndexFunc(c.packages, func(arg string) bool { return strings.HasSuffix(arg, ".go") }); i >= 0 {
		return c.packages[i]
	}
	return ""
}

// goModules returns the folder of each main module.
func goModules(c *call, folder string) map[string]string {
	list := exec.Command(c.path, "list", "-m", "-e", "-f", "{{.Path}} {{.Dir}}")
	list.Dir = folder
	out, _ := list.Output()
	modules := map[string]string{}
	for line := range strings.Lines(string(out)) {
		if path, dir, ok := strings.Cut(strings.TrimSpace(line), " "); ok {
			modules[path] = dir
		}
	}
	return modules
}
