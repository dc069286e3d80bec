package main

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"
)

func readme(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// A terminal wraps the output, so only the words are compared.
func TestReadmeShowsRealOutput(t *testing.T) {
	cmd := exec.Command("prunelint", "lint", "fixtures/demo")
	cmd.Dir = "../.."
	out, _ := cmd.CombinedOutput()
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	shown := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(readme(t))[1]
	for part := range strings.SplitSeq(shown, "\n\n") {
		if !strings.Contains(words(string(out)), words(part)) {
			t.Errorf("the README shows:\n%s\n\nbut the demo gives:\n%s", part, out)
		}
	}
}

func TestReadmeCommandsWorkOnTheDemo(t *testing.T) {
	c := incident{T: t, dir: t.TempDir()}
	if err := os.CopyFS(c.dir, os.DirFS("../../fixtures/demo")); err != nil {
		t.Fatal(err)
	}
	c.git("init", "-qb", "main")
	c.git("add", "-A")
	c.git("commit", "-qm", "demo")
	commands := regexp.MustCompile("(?m)^\\| `prunelint (.*?)`").FindAllStringSubmatch(readme(t), -1)
	if len(commands) == 0 {
		t.Fatal("the README has no table of commands")
	}
	for _, command := range commands {
		cmd := c.command("prunelint", strings.Fields(command[1])...)
		if out, err := cmd.CombinedOutput(); len(out) == 0 || err != nil && cmd.ProcessState.ExitCode() != exitFindings {
			t.Errorf("prunelint %s: %v\n%s", command[1], err, out)
		}
	}
}
