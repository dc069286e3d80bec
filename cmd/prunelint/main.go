// Command prunelint finds what Kubernetes and its deployers will delete by
// accident, leave behind or hang on, and fixes what it safely can.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/prunelint/prunelint/internal/collect"
	"github.com/prunelint/prunelint/internal/render/helm"
	"github.com/prunelint/prunelint/internal/report"
	"github.com/prunelint/prunelint/internal/spell"
)

// version is in the source because pre-commit builds without linker flags.
const version = "0.1.0"

const (
	exitFindings = 1
	exitTrouble  = 2
)

// errFindings ends a command whose report has already said why it fails.
var errFindings = errors.New("findings at or above --fail-on")

func main() {
	helm.ServeIfWorker()
	app := newApp()
	switch err := app.Run(flagsFirst(app, os.Args)); {
	case err == nil:
	case errors.Is(err, errFindings):
		os.Exit(exitFindings)
	default:
		for line := range strings.SplitSeq(err.Error(), "\n") {
			fmt.Fprintln(os.Stderr, "prunelint:", report.Plain(line))
		}
		os.Exit(exitTrouble)
	}
}

func commands() []*cli.Command {
	return []*cli.Command{
		lintCommand(),
		fixCommand(),
		impactCommand(),
		appsCommand(),
		diffCommand(),
		fetchCommand(),
		fnCommand(),
		postRenderCommand(),
		cacheCommand(),
		rulesCommand(),
		explainCommand(),
		completionCommand(),
	}
}

func newApp() *cli.App {
	app := &cli.App{
		Name:                      "prunelint",
		Usage:                     "find what Kubernetes and its deployers will delete by accident, leave behind or hang on",
		Description:               "Exit status: 0 if nothing is at or above --fail-on, 1 for findings, 2 for bad usage or unreadable input.",
		Version:                   version,
		Commands:                  commands(),
		Action:                    noCommand,
		Reader:                    os.Stdin,
		DisableSliceFlagSeparator: true, // a glob may hold a comma
		OnUsageError:              usageError,
		ExitErrHandler:            func(*cli.Context, error) {}, // main chooses the status
	}
	for _, command := range app.Commands {
		command.OnUsageError = usageError
		command.HideHelpCommand = true // or a path named help would not be linted
	}
	return app
}

func noCommand(c *cli.Context) error {
	if c.Args().Present() {
		names := collect.Map(c.App.VisibleCommands(), func(command *cli.Command) string { return command.Name })
		return spell.Unknown("command", c.Args().First(), names)
	}
	if input, ok := pipedResourceList(c); ok {
		return runFunction(c, input)
	}
	c.App.Writer = c.App.ErrWriter
	return errors.Join(cli.ShowAppHelp(c), errors.New("name a command, such as lint"))
}

func usageError(c *cli.Context, err error, _ bool) error {
	name, unknown := strings.CutPrefix(err.Error(), "flag provided but not defined: -")
	if !unknown {
		return fmt.Errorf("%w; see %s --help", err, c.Command.HelpName)
	}
	valid := collect.Map(c.Command.VisibleFlags(), func(flag cli.Flag) string { return "--" + flag.Names()[0] })
	return spell.Unknown("flag", "--"+name, valid)
}
