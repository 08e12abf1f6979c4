package config

import (
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rondo/rondo/internal/fault"
)

// maxFileSize is the limit of every file that this package reads.
const maxFileSize = 256 << 10

func readFile(path string) (string, error) {
	// A link in a repository can point at a pipe, whose opening would block.
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && !info.Mode().IsRegular() {
		return "", fault.Invalid("", "%s is not a regular file", path)
	}
	return readText(path, f)
}

// readText returns a file as UTF-8 with "\n" line ends.
func readText(name string, r io.Reader) (string, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxFileSize+1))
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if len(data) > maxFileSize {
		return "", tooLarge(name)
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(data))
	if err != nil || !utf8.ValidString(text) || strings.ContainsRune(text, 0) {
		return "", fault.Invalid("", "%s holds bytes that are not UTF-8 text; save it as UTF-8", name)
	}
	return strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text), nil
}

func tooLarge(name string) error {
	return fault.Invalid("", "%s is over the limit of %d KiB", name, maxFileSize>>10)
}
