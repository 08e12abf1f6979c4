package command

import (
	"context"
	"encoding/json"
	"path"
	"strings"
)

// packageScripts follows the scripts of package.json that a command starts.
func (s *shell) packageScripts(ctx context.Context, program string, args []string) {
	at := *s
	allPackages := false
	var words []string
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		switch {
		case oneOf(flag, "--prefix --cwd --dir -C"):
			if !joined && i+1 < len(args) {
				i++
				value = args[i]
			}
			at.chdir(value)
		case oneOf(flag, "-r --recursive -w -ws --workspace --workspaces --filter workspace workspaces"):
			allPackages = true
		case flag == "t":
			words = append(words, "test")
		case !strings.HasPrefix(flag, "-"):
			words = append(words, flag)
		}
	}
	var manifests []string
	for dir := at.dir; manifests == nil && strings.HasPrefix(dir, root); dir = path.Dir(dir) {
		if file := at.resolve(dir + "/package.json"); s.HasFile(file) {
			manifests = []string{file}
		}
	}
	if allPackages {
		for _, e := range s.Entries {
			if path.Base(e.Path) == "package.json" && !IsInstalled(e.Path) {
				manifests = append(manifests, e.Path)
			}
		}
	}
	at.operands(program, words)
	for _, file := range manifests {
		if !s.firstVisit("package", file, strings.Join(words, " ")) {
			continue
		}
		var manifest struct{ Scripts map[string]string }
		_ = json.Unmarshal([]byte(s.read(ctx, file)), &manifest)
		for _, word := range words {
			for _, name := range []string{"pre" + word, word, "post" + word} {
				s.recipe(ctx, path.Join(root, path.Dir(file)), manifest.Scripts[name])
			}
		}
	}
	// These also run a program or a file by its name: "yarn jest", "bun check.ts".
	if oneOf(program, "yarn pnpm bun") && len(words) > 0 {
		s.uses(words[0])
		if last := words[len(words)-1]; program == "bun" && words[0] != "test" && s.HasFile(at.resolve(last)) {
			at.script(ctx, last, false)
		}
	}
}
