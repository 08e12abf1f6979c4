package step

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rondo/rondo/internal/agent/registry"
	"github.com/rondo/rondo/internal/agent/state"
	"github.com/rondo/rondo/internal/home"
	"github.com/rondo/rondo/internal/proc"
	"github.com/rondo/rondo/internal/project"
)

// maxInstructions is far more than any agent reads of one file.
const maxInstructions = 1 << 20

// CarryOver adds to a step what the person's checkout has and no commit does: the files that its
// .worktreeinclude names, and the local settings and instructions of the given agent, if any.
// It runs on the server, whose workspaces lie under stateDir.
func (s *Step) CarryOver(ctx context.Context, agent, stateDir string) error {
	included, err := project.Included(ctx, s.Project)
	if err != nil {
		return fmt.Errorf("read .worktreeinclude: %w", err)
	}
	s.Copy = slices.Concat(s.Copy, included)
	if s.Turn == nil {
		return nil
	}
	instructions, settings := registry.Agent{Name: agent}.LocalFiles()
	var paths []string
	for _, dir := range append(foldersAbove(s.Folder), s.Folder) {
		for _, name := range slices.Concat(instructions, settings) {
			paths = append(paths, path.Join(dir, name))
		}
	}
	local, err := project.Untracked(ctx, s.Project, s.Commit, paths)
	if err != nil {
		return fmt.Errorf("look for the agent's local settings: %w", err)
	}
	s.Copy = append(s.Copy, local...)
	s.Turn.Above = instructionsAbove(s.Project, instructions, stateDir, proc.Getenv(s.Env, "HOME"))
	return nil
}

// foldersAbove lists those of a path, outermost first.
func foldersAbove(dir string) (above []string) {
	for dir = filepath.Clean(dir); filepath.Dir(dir) != dir; dir = filepath.Dir(dir) {
		above = slices.Insert(above, 0, filepath.Dir(dir))
	}
	return above
}

// instructionsAbove joins the files of each name in the folders above a project. It leaves out what
// the agent finds anyway: the folders that are above its workspace too, and its own in the home folder.
func instructionsAbove(root string, names []string, stateDir, userHome string) map[string]string {
	texts, shared := map[string]string{}, foldersAbove(stateDir)
	for _, dir := range foldersAbove(root) {
		for _, name := range names {
			if slices.Contains(shared, dir) || dir == userHome && strings.HasPrefix(name, ".") {
				continue
			}
			_ = fs.WalkDir(os.DirFS(dir), name, func(file string, _ fs.DirEntry, _ error) error {
				if info, err := os.Stat(filepath.Join(dir, file)); err == nil && path.Ext(file) == ".md" && info.Size() <= maxInstructions {
					texts[file] += string(state.Read(filepath.Join(dir, file))) + "\n"
				}
				return nil
			})
		}
	}
	return texts
}

// writeAbove puts a turn's inherited instructions into the folder that holds its workspace,
// where the agent's own search meets them or not, as it would above the project. It returns their paths.
func (w *workdir) writeAbove(texts map[string]string) (paths []string, err error) {
	dir := filepath.Dir(w.dir)
	var before []string
	w.readRecord(aboveFile, &before)
	for _, name := range before {
		if _, wanted := texts[name]; !wanted {
			_ = os.Remove(filepath.Join(dir, name))
		}
	}
	names := slices.Sorted(maps.Keys(texts))
	for _, name := range names {
		if !filepath.IsLocal(name) {
			return nil, fmt.Errorf("%q is no name for a file of instructions", name)
		}
		file := filepath.Join(dir, name)
		paths = append(paths, file)
		// An agent that is running could not read a file that replaced its own.
		if string(state.Read(file)) == texts[name] {
			continue
		}
		if err := home.Save(file, []byte(texts[name])); err != nil {
			return nil, err
		}
	}
	if slices.Equal(before, names) {
		return paths, nil
	}
	return paths, w.writeRecord(aboveFile, names)
}
