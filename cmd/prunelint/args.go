package main

import (
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"
)

// flagsFirst orders arguments as the flag parser needs them: the command, its
// flags, and then the rest. Users may put a flag anywhere.
func flagsFirst(app *cli.App, args []string) []string {
	takesValue := map[string]bool{}
	for _, command := range app.Commands {
		for _, flag := range command.Flags {
			_, isBool := flag.(*cli.BoolFlag)
			for _, name := range flag.Names() {
				takesValue[name] = !isBool
			}
		}
	}
	var flags, words []string
	for rest := args[1:]; len(rest) > 0; rest = rest[1:] {
		arg := rest[0]
		name, _, hasValue := strings.Cut(strings.TrimLeft(arg, "-"), "=")
		needsValue, known := takesValue[name]
		switch {
		case arg == "--":
			words, rest = append(words, rest[1:]...), rest[:1]
		// pre-commit passes files named -x.yaml or --output=x.yaml with no -- before them.
		case arg == "-" || !strings.HasPrefix(arg, "-") || (!known || hasValue) && exists(arg):
			words = append(words, arg)
		case !needsValue || hasValue:
			flags = append(flags, arg)
		case len(rest) > 1:
			flags, rest = append(flags, arg+"="+rest[1]), rest[1:]
		default: // last, where the parser says that its value is missing
			return slices.Concat(args[:1], words[:min(1, len(words))], flags, rest)
		}
	}
	if len(words) == 0 || app.Command(words[0]) == nil {
		return slices.Concat(args[:1], words, flags)
	}
	return slices.Concat(args[:1], words[:1], flags, []string{"--"}, words[1:])
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
