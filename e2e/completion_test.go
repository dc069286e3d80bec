//go:build e2e && unix

package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Each of these loads ./script and prints what a Tab after $LINE offers, one word a line.
const (
	bashTab = `source ./script
read -ra COMP_WORDS <<<"$LINE"
[[ $LINE == *' ' ]] && COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_prunelint
printf '%s\n' "${COMPREPLY[@]}"`

	fishTab = `source ./script; complete -C "$LINE" | cut -f1`

	powerShellTab = `Get-Content -Raw ./script | Invoke-Expression
(TabExpansion2 $env:LINE $env:LINE.Length).CompletionMatches.CompletionText`

	// zsh completes only on a terminal, and offers what compadd is given.
	zshTab = `zmodload zsh/zpty
: >offered
cat >setup <<'END'
autoload compinit && compinit -u -D && source ./script
compadd() {
  local -a matching
  [[ " $* " == *' -'[ADO]' '* ]] || builtin compadd -O matching "$@"
  print -rl -- $matching >>offered
  builtin compadd "$@"
}
tab() { zle complete-word; exit }
zle -N tab && bindkey '^I' tab
print loaded
END
zpty tab $ZSH_ARGZERO -f -i
zpty -w tab 'source ./setup'
zpty -r tab seen '*loaded*'
zpty -w -n tab "$LINE"$'\t'
zpty -r tab >/dev/null
sort -u offered`
)

func TestCompletion(t *testing.T) {
	for shell, tab := range map[string][]string{
		"bash":       {"bash", "-c", bashTab},
		"fish":       {"fish", "--no-config", "-c", fishTab},
		"powershell": {"pwsh", "-NoProfile", "-NonInteractive", "-Command", powerShellTab},
		"zsh":        {"zsh", "-f", "-c", zshTab},
	} {
		t.Run(shell, func(t *testing.T) {
			program, dir := Need(t, tab[0]), t.TempDir()
			writeFile(t, filepath.Join(dir, "script"), Run(t, exec.Command(Binary(t), "completion", shell)), 0o644)
			// This stands in for the program, which no Tab may run.
			writeFile(t, filepath.Join(dir, "prunelint"), "#!/bin/sh\n: >ran\n", 0o755)

			for line, want := range map[string]string{
				"prunelint exp":                       "explain",
				"prunelint lint --fail":               "--fail-on --fail-on-gaps",
				"prunelint fix apps --uns":            "--unsafe",
				"prunelint lint --format git":         "github gitlab",
				"prunelint rules --format ":           "json text",
				"prunelint lint --disable inp":        "input",
				"prunelint explain render-":           "render-failed",
				"prunelint completion ":               "bash fish powershell zsh",
				"prunelint fix -- apps --nothing-yet": "",
			} {
				cmd := exec.Command(program, tab[1:]...)
				cmd.Dir = dir
				cmd.Env = append(os.Environ(), "LINE="+line, "HOME="+dir, "PATH="+dir+":"+os.Getenv("PATH"),
					"POWERSHELL_TELEMETRY_OPTOUT=1", "POWERSHELL_UPDATECHECK=Off", "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1")
				offered := strings.Fields(Run(t, cmd))
				if slices.Sort(offered); strings.Join(offered, " ") != want {
					t.Errorf("%q offers %q, want %q", line, offered, want)
				}
			}
			if _, err := os.Stat(filepath.Join(dir, "ran")); err == nil {
				t.Error("the script ran prunelint")
			}
		})
	}
}

func writeFile(t *testing.T, file, text string, mode os.FileMode) {
	t.Helper()
	if err := os.WriteFile(file, []byte(text), mode); err != nil {
		t.Fatal(err)
	}
}
