package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"

	"github.com/rondo/rondo/internal/fault"
)

// editText opens text in the person's editor, and hands the file to save. If
// that fails the file is kept, and named, so that no typing is lost.
func editText(text string, save func(path string) error) error {
	editor := cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"))
	if editor == "" && !interactive() {
		return fault.Invalid("", "there is no terminal to edit in; say what to change with flags, or set EDITOR")
	}
	file, err := os.CreateTemp("", "rondo-*.md")
	if err != nil {
		return err
	}
	if _, err := file.WriteString(text); err != nil || file.Close() != nil {
		return fmt.Errorf("write %s: %w", file.Name(), err)
	}
	cmd := exec.Command("sh", "-c", cmp.Or(editor, "vi")+` "$1"`, "editor", file.Name())
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stderr, os.Stderr
	err = cmd.Run()
	if err == nil {
		err = save(file.Name())
	}
	if err != nil {
		return fmt.Errorf("%w\nYour edits are kept in %s", err, file.Name())
	}
	return os.Remove(file.Name())
}
