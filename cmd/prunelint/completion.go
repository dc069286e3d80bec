package main

import (
	"errors"
	"maps"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/lint"
	"github.com/prunelint/prunelint/internal/spell"
	"github.com/prunelint/prunelint/rules"
)

// completionCommand prints scripts that hold every word that they offer. The
// flag library's own completion calls the program, and after a -- it runs the
// command: a Tab could then rewrite files.
func completionCommand() *cli.Command {
	return &cli.Command{
		Name:      "completion",
		Usage:     "print a script that completes commands and flags in a shell",
		ArgsUsage: "bash | fish | powershell | zsh",
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return errors.New("completion takes one shell: " + c.Command.ArgsUsage)
			}
			shell, err := spell.Choose("shell", c.Args().First(), slices.Sorted(maps.Keys(completionScripts)))
			if err != nil {
				return err
			}
			script := template.New(shell).Funcs(template.FuncMap{"join": strings.Join})
			return template.Must(script.Parse(completionScripts[shell])).Execute(c.App.Writer, completions(c.App))
		},
	}
}

// commandCompletion is what may follow a command. Its arguments are Words, or else files.
type commandCompletion struct {
	Name, Help string
	Flags      []flagCompletion
	Words      []string
}

// flagCompletion is a flag. Its value, if it takes one, is one of Words or a file.
type flagCompletion struct {
	Name, Help       string
	TakesValue, File bool
	Words            []string
}

func completions(app *cli.App) []commandCompletion {
	var all []commandCompletion
	for _, command := range app.VisibleCommands() {
		c := commandCompletion{Name: command.Name, Help: scriptSafe(command.Usage), Words: choicesIn(command.ArgsUsage)}
		if command.ArgsUsage == "RULE" {
			c.Words = lint.Names(rules.All())
		}
		for _, flag := range command.VisibleFlags() {
			// A command gets its help flag only when it runs.
			if doc, ok := flag.(cli.DocGenerationFlag); ok && flag != cli.HelpFlag {
				c.Flags = append(c.Flags, completeFlag(doc))
			}
		}
		c.Flags = append(c.Flags, flagCompletion{Name: "help", Help: "show help"})
		all = append(all, c)
	}
	return all
}

// completeFlag takes a flag's values from its help, so that the two agree.
func completeFlag(flag cli.DocGenerationFlag) flagCompletion {
	usage := flag.GetUsage()
	help, values, _ := strings.Cut(usage, ": ")
	f := flagCompletion{
		Name: flag.Names()[0], Help: scriptSafe(help),
		TakesValue: flag.TakesValue(), File: strings.Contains(usage, "`FILE`"),
	}
	if strings.Contains(usage, "`RULE`") {
		f.Words = lint.NamesWithPacks(rules.All())
	} else if f.TakesValue {
		f.Words = choicesIn(values)
	}
	return f
}

// choicesIn returns the words of "a, b or c" or of "a | b | c", and nil for other text.
func choicesIn(text string) []string {
	words := strings.Split(strings.NewReplacer(", ", "|", " or ", "|", " | ", "|").Replace(text), "|")
	if len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return strings.Trim(word, "abcdefghijklmnopqrstuvwxyz-") != "" }) {
		return nil
	}
	return words
}

// scriptSafe drops the characters that one of the shells would need quoted.
func scriptSafe(help string) string {
	return regexp.MustCompile(`[^\w ,.;/’-]`).ReplaceAllString(strings.ReplaceAll(help, "'", "’"), "")
}
