package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"golang.org/x/sys/unix"
)

// In a user namespace root's files seem to be nobody's, and ssh refuses to start if it
// is told to include such a file. So the command is shown copies that are the user's own.

const sshSettings = "/etc/ssh/ssh_config.d"

// sshInclude matches a line that includes one file by its full path.
var sshInclude = regexp.MustCompile(`(?mi)^[ \t]*Include[ \t]+(/[^\s*?]+)[ \t]*$`)

// sshCopies returns the files to show in dir, by name. What they include is among them.
func sshCopies(dir string) map[string][]byte {
	copies := map[string][]byte{}
	files, _ := filepath.Glob(filepath.Join(dir, "*.conf"))
	for _, file := range files {
		content, err := os.ReadFile(file)
		if err != nil {
			continue
		}
		copies[filepath.Base(file)] = sshInclude.ReplaceAllFunc(content, func(line []byte) []byte {
			included, err := os.ReadFile(string(sshInclude.FindSubmatch(line)[1]))
			if err != nil {
				return line
			}
			name := fmt.Sprint("included-", len(copies))
			copies[name] = included
			return []byte("Include " + filepath.Join(dir, name))
		})
	}
	return copies
}

func mountSSHCopies(dir string) error {
	copies := sshCopies(dir)
	if len(copies) == 0 {
		return nil
	}
	if err := unix.Mount("tmpfs", dir, "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for name, content := range copies {
		if err := os.WriteFile(filepath.Join(dir, name), content, 0o444); err != nil {
			return err
		}
	}
	return nil
}
