package command

import (
	"context"
	"path"
	"strings"
)

// call follows one simple command.
func (s *shell) call(ctx context.Context, args []string) {
	args = unwrap(args)
	if len(args) == 0 {
		return
	}
	word, args := args[0], args[1:]
	program := path.Base(word)
	if oneOf(program, "cd pushd") {
		if len(args) > 0 {
			s.chdir(args[len(args)-1])
		}
		return
	}
	defer func() { s.calls++ }()
	if strings.Contains(word, "/") || path.Ext(word) != "" && s.HasFile(s.resolve(word)) {
		s.script(ctx, word, false)
	}
	if isLauncher(program) || !s.HasFile(s.resolve(word)) {
		s.uses(program)
	}
	switch unversioned := strings.TrimRight(program, "0123456789."); {
	case oneOf(program, "echo printf popd"):
	case oneOf(program, "tee touch mkdir rm"):
		for _, arg := range args {
			s.writes(arg)
		}
	case oneOf(program, "source .") && len(args) > 0:
		s.programUnderTest(ctx, args[0], true)
	case oneOf(program, "sh bash zsh dash ksh"):
		s.interpret(ctx, program, args, true)
	case oneOf(unversioned, "python pypy coverage node tsx ts-node ruby perl php lua"):
		s.interpret(ctx, unversioned, args, false)
	case oneOf(program, "make gmake"):
		s.make(ctx, args)
	case oneOf(program, "npm yarn pnpm bun npm-run-all run-s run-p"):
		s.packageScripts(ctx, program, args)
	case program == "go" && len(args) > 1 && args[0] == "run":
		s.programUnderTest(ctx, args[1], false)
		s.operands(program, args[2:])
	default:
		s.buildFolder(program, args)
		s.operands(program, args)
	}
}

func (s *shell) uses(program string) {
	if !s.from.Setup {
		s.Programs[program] = true
	}
}

// buildFolder notes the folder that CMake or Meson is told to make.
func (s *shell) buildFolder(program string, args []string) {
	for i, arg := range args {
		switch {
		case i > 0 && (program == "cmake" && args[i-1] == "-B" || program == "meson" && args[i-1] == "setup"):
			s.writes(arg)
		case program == "cmake" && strings.HasPrefix(arg, "-B"):
			s.writes(arg[len("-B"):])
		}
	}
}

func (s *shell) chdir(word string) {
	if path.IsAbs(word) && !strings.HasPrefix(word, root) {
		s.name(word)
	}
	// A folder that cannot be known is nearly always the one the script started in.
	if !strings.Contains(word, "$") {
		s.dir = s.abs(word)
	}
}

func (s *shell) programUnderTest(ctx context.Context, word string, byShell bool) {
	inner := *s
	inner.outputChecked = true
	inner.script(ctx, word, byShell)
}

// unwrap drops the programs that only start another, with their options.
func unwrap(args []string) []string {
	for len(args) > 1 {
		switch program := path.Base(args[0]); {
		case oneOf(program, "env time nice nohup timeout exec command xvfb-run stdbuf npx bunx uvx cross-env nyc c8"):
			args = args[1:]
		case oneOf(program, "uv poetry pipenv pdm hatch") && args[1] == "run", oneOf(program, "bundle npm pnpm yarn") && args[1] == "exec":
			args = args[2:]
		default:
			return args
		}
		for len(args) > 1 && (strings.Contains(args[0], "=") || strings.IndexAny(args[0], "-0123456789") == 0) {
			if oneOf(args[0], "-u -s --signal --with --extra --group --python") {
				args = args[1:]
			}
			args = args[1:]
		}
	}
	return args
}

// interpret finds the script, or the line, that an interpreter is given.
func (s *shell) interpret(ctx context.Context, program string, args []string, isShell bool) {
	python := oneOf(program, "python pypy coverage")
	for i := 0; i < len(args); i++ {
		arg, rest := args[i], args[i+1:]
		short := strings.HasPrefix(arg, "-") && !strings.HasPrefix(arg, "--")
		switch {
		case program == "coverage" && arg == "run":
		case !strings.HasPrefix(arg, "-"):
			s.script(ctx, arg, isShell)
			if python && !s.outputChecked && s.HasFile(s.resolve(arg)) {
				s.lockModuleNames(path.Dir(arg), startupModules)
			}
			s.operands(program, rest)
			return
		case len(rest) == 0:
		case isShell && short && strings.Contains(arg, "c"):
			_ = s.run(ctx, rest[0])
			return
		case python && arg == "-m":
			s.module(ctx, rest)
			return
		case isShell && arg == "-n", !isShell && oneOf(arg, "-c --check --test -e --eval -p"):
			// What follows is code, or files that are only looked at.
			s.operands(program, rest)
			return
		case isShell && short && strings.HasSuffix(arg, "o"), oneOf(arg, "-W -X -I -r --require --import --loader") && (!python || arg != "-I"):
			i++
		}
	}
}

// module follows "python -m NAME".
func (s *shell) module(ctx context.Context, args []string) {
	file := func(module string) string { return strings.ReplaceAll(module, ".", "/") + ".py" }
	if s.HasFile(s.resolve(file(args[0]))) {
		s.programUnderTest(ctx, file(args[0]), false)
	}
	if !oneOf(args[0], "pytest unittest mypy ruff flake8 pylint coverage doctest nose2 tox nox") {
		s.operands(args[0], args[1:])
		return
	}
	s.lockModuleNames(".", args[0]+" "+startupModules)
	for i, arg := range args {
		if s.HasFile(s.resolve(file(arg))) {
			args[i] = file(arg)
		}
	}
	s.call(ctx, args)
}

// lockModuleNames locks the paths in a folder at which a new file would be imported in place of these modules.
func (s *shell) lockModuleNames(dir, modules string) {
	for module := range strings.FieldsSeq(modules) {
		if name := s.resolve(path.Join(dir, module)); name != "" && !s.HasFile(name+".py") && !s.HasFolder(name) {
			s.lock(name + ".py")
			s.lock(name + "/__init__.py")
		}
	}
}

func isCheckTool(program string) bool {
	return oneOf(program, `pytest jest vitest mocha ava playwright cypress karma rspec
		eslint prettier stylelint biome mypy ruff black flake8 pylint golangci-lint rubocop yamllint markdownlint`)
}

// namesSettings reports whether a flag gives a test runner or a linter its settings. To
// any other program, which may be the one under test, such a file is ordinary input.
func namesSettings(program, flag string) bool {
	return isCheckTool(program) && oneOf(flag, "-c --config --config-file --config-path --rcfile --ignore-path -r --require")
}

// operands notes the arguments that may be paths.
func (s *shell) operands(program string, args []string) {
	// To these, a bare word such as "test" is a command or a filter, even if a
	// folder has that name.
	bareWords := oneOf(program, `go cargo swift mvn mvnw gradle gradlew rake rails just task dotnet mix deno git docker
		npm yarn pnpm bun playwright manage.py setup.py tox nox`)
	patternNext := oneOf(program, "grep egrep rg sed awk jq")
	for i, arg := range args {
		flag := ""
		if name, value, ok := strings.Cut(arg, "="); ok && strings.HasPrefix(arg, "-") {
			flag, arg = name, value
		} else if i > 0 && !strings.Contains(args[i-1], "=") {
			flag = args[i-1]
		}
		switch {
		case strings.HasPrefix(arg, "-"):
		case patternNext:
			patternNext = false
		case oneOf(flag, "-k -m -t -run -bench --grep --ignore --deselect --exclude --cov") && (isCheckTool(program) || bareWords):
		case oneOf(flag, "-o --out --output --outputFile --junitxml --junit-xml --junitfile -coverprofile"):
			s.writes(arg)
		case namesSettings(program, flag) && s.HasFile(s.resolve(arg)):
			m := s.mention(s.resolve(arg))
			m.Decides = true
			s.Mentions = append(s.Mentions, m)
		case !bareWords || strings.ContainsAny(arg, "./"):
			s.name(arg)
		}
	}
}
