package main

import (
	"bytes"
	"errors"
	"fmt"
	"os"

	"github.com/urfave/cli/v2"
	"golang.org/x/term"

	"github.com/prunelint/prunelint/internal/repo"
	krm "github.com/prunelint/prunelint/kustomize-plugin"
)

func fnCommand() *cli.Command {
	return &cli.Command{
		Name:        "fn",
		Usage:       "run as a KRM function, for kustomize and kpt",
		Description: "A ResourceList comes in on standard input and goes out on standard output. Its functionConfig holds all the settings.",
		Action: func(c *cli.Context) error {
			if c.Args().Present() || readsTerminal(c) {
				return errors.New("fn takes no arguments, and reads a ResourceList from standard input")
			}
			input, err := repo.ReadStream(c.App.Reader)
			if err != nil {
				return fmt.Errorf("standard input: %w", err)
			}
			return runFunction(c, input)
		},
	}
}

func runFunction(c *cli.Context, input []byte) error {
	tuneCollector(0)
	passed, err := krm.Run(c.Context, input, c.App.Writer, c.App.ErrWriter)
	if err == nil && !passed {
		return errFindings
	}
	return err
}

// pipedResourceList returns standard input if it looks like a ResourceList.
// kustomize before 5.7 can give a function no arguments.
func pipedResourceList(c *cli.Context) (input []byte, ok bool) {
	if readsTerminal(c) {
		return nil, false
	}
	input, err := repo.ReadStream(c.App.Reader)
	return input, err == nil && bytes.Contains(input, []byte("ResourceList"))
}

func readsTerminal(c *cli.Context) bool {
	file, ok := c.App.Reader.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}
