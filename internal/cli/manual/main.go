// Manual writes what is generated from the command tree: the reference page,
// and for a release the man pages and shell completions.
package main

import (
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/rondo/rondo/internal/cli"
)

func main() {
	reference := flag.String("reference", "", "write the reference page to this file")
	release := flag.String("release", "", "write man pages and completions under this folder")
	flag.Parse()

	var err error
	if *reference != "" {
		err = os.WriteFile(*reference, []byte(referencePage(cli.Root())), 0o644)
	}
	if *release != "" {
		err = errors.Join(err, releaseFiles(cli.Root(), *release))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func releaseFiles(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	root.DisableAutoGenTag = true
	return errors.Join(
		os.RemoveAll(dir), os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755),
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "Rondo", Manual: "Rondo manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, "rondo.bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_rondo")),
		root.GenFishCompletionFile(filepath.Join(completions, "rondo.fish"), true),
	)
}

const preamble = `<!-- Code generated from the command tree by "go generate". DO NOT EDIT. -->

# Command reference

Every command takes these flags. With ` + "`--json`" + `, stdout holds one JSON value and nothing else; progress always goes to
stderr. Durations read 90s, 10m, 2h or 1d.

` + cli.NameHelp + "\n\n"

func referencePage(root *cobra.Command) string {
	var b strings.Builder
	b.WriteString(preamble)
	block(&b, "text", root.PersistentFlags().FlagUsagesWrapped(width))
	for _, group := range root.Groups() {
		fmt.Fprintf(&b, "## %s\n\n", group.ID)
		for _, cmd := range root.Commands() {
			if cmd.GroupID == group.ID {
				describe(&b, cmd)
			}
		}
	}
	return strings.TrimSpace(b.String()) + "\n"
}

const width = 118

func describe(b *strings.Builder, cmd *cobra.Command) {
	fmt.Fprintf(b, "### `%s`\n\n%s.\n\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), cmd.Short)
	if cmd.Long != "" {
		fmt.Fprintf(b, "%s\n\n", cmd.Long)
	}
	if !cmd.HasSubCommands() || cmd.HasAvailableLocalFlags() {
		block(b, "sh", strings.ReplaceAll(strings.TrimSpace(cmd.Example), "\n  ", "\n"))
	}
	if cmd.HasAvailableLocalFlags() {
		block(b, "text", cli.FlagHelp(cmd, width))
	}
	for _, sub := range cmd.Commands() {
		describe(b, sub)
	}
}

func block(b *strings.Builder, language, text string) {
	fmt.Fprintf(b, "```%s\n%s\n```\n\n", language, strings.TrimRight(text, "\n"))
}
