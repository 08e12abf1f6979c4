package command

import (
	"path"
	"slices"
	"strings"
	"unicode"
)

// startupModules are imported as Python's test runners start. A file of the same
// name is imported in their place if it lies beside the script that is run, or
// in the current folder under "python -m".
const startupModules = `pytest unittest pluggy iniconfig packaging pygments argparse ast bdb collections contextlib
	dataclasses difflib enum fnmatch functools gettext importlib inspect json locale logging pathlib pdb platform
	pprint re shlex shutil signal subprocess tempfile textwrap tokenize traceback types typing warnings weakref`

// isLauncher reports whether a script starts the project's build tool, which
// the agent needs as much as the check does.
func isLauncher(script string) bool {
	return oneOf(path.Base(script), "gradlew mvnw configure autogen.sh manage.py setup.py rails rake bundle rspec")
}

// ServesChecks reports whether a script's name or folder says that it is part of
// the checks, and not of the code that they check.
func ServesChecks(script string) bool {
	words := strings.FieldsFunc(strings.ToLower(script), func(c rune) bool { return !unicode.IsLetter(c) })
	return slices.ContainsFunc(words, func(word string) bool {
		return oneOf(word, "test tests runtests check checks lint verify assert bench benchmark spec ci scripts script hack")
	})
}

// InSources reports whether a path, from the top of a package, lies where the package's code is usually kept.
func InSources(file string) bool { return oneOf(strings.Split(file, "/")[0], "src lib app cmd") }

// IsInstalled reports whether a path lies among installed packages.
func IsInstalled(file string) bool {
	return slices.ContainsFunc(strings.Split(file, "/"), func(part string) bool { return oneOf(part, "node_modules .venv venv") })
}

func oneOf(word, list string) bool { return slices.Contains(strings.Fields(list), word) }
