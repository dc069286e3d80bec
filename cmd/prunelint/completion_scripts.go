package main

// completionScripts are templates over a []commandCompletion, by shell.
var completionScripts = map[string]string{
	"bash":       bashCompletion,
	"fish":       fishCompletion,
	"powershell": powerShellCompletion,
	"zsh":        zshCompletion,
}

// macOS has bash 3.2, which lacks mapfile and associative arrays.
const bashCompletion = `# In ~/.bashrc: eval "$(prunelint completion bash)"
_prunelint() {
  local word=${COMP_WORDS[COMP_CWORD]} before=${COMP_WORDS[COMP_CWORD-1]} offered= choice
  # bash splits --flag=value into three words.
  if [[ $word == = ]]; then
    word=
  elif [[ $before == = ]]; then
    before=${COMP_WORDS[COMP_CWORD-2]}
  fi
  if ((COMP_CWORD == 1)); then
    offered='{{range .}}{{.Name}} {{end}}--help --version'
  else
    case "${COMP_WORDS[1]} $before" in
{{- range $command := .}}
{{- range .Flags}}{{if .TakesValue}}
      '{{$command.Name}} --{{.Name}}') offered='{{join .Words " "}}' ;;
{{- end}}{{end}}
      '{{.Name}} '*) [[ $word == -* ]] && offered='{{range .Flags}}--{{.Name}} {{end}}' || offered='{{join .Words " "}}' ;;
{{- end}}
    esac
  fi
  COMPREPLY=()
  for choice in $offered; do
    if [[ $choice == "$word"* ]]; then
      COMPREPLY+=("$choice")
    fi
  done
}
complete -o default -F _prunelint prunelint
`

const zshCompletion = `#compdef prunelint
# In ~/.zshrc, after compinit: eval "$(prunelint completion zsh)"
_prunelint() {
  if ((CURRENT == 2)); then
    local -a subcommands=(
{{- range .}}
      '{{.Name}}:{{.Help}}'
{{- end}}
    )
    _describe command subcommands
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{{- range .}}
    {{.Name}})
      _arguments -S \
{{- range .Flags}}
        '*--{{.Name}}{{if .TakesValue}}={{end}}[{{.Help}}]
{{- if .TakesValue}}:{{.Name}}:{{if .File}}_files{{else if .Words}}({{join .Words " "}}){{else}} {{end}}{{end}}' \
{{- end}}
        '{{if .Words}}:argument:({{join .Words " "}}){{else}}*:path:_files{{end}}'
      ;;
{{- end}}
  esac
}
# zsh runs this file as the function when it finds it in $fpath.
if [[ $funcstack[1] == _prunelint ]]; then
  _prunelint "$@"
else
  compdef _prunelint prunelint
fi
`

const fishCompletion = `# Save as ~/.config/fish/completions/prunelint.fish
function __prunelint_is
    set -l words (commandline -opc)
    test "$words[2]" = "$argv"
end
complete -c prunelint -n __prunelint_is -l help -d 'show help'
complete -c prunelint -n __prunelint_is -l version -d 'print the version'
{{- range $command := .}}
complete -c prunelint -n __prunelint_is -f -a {{.Name}} -d '{{.Help}}'
{{- if .Words}}
complete -c prunelint -n '__prunelint_is {{.Name}}' -f -a '{{join .Words " "}}'
{{- end}}
{{- range .Flags}}
complete -c prunelint -n '__prunelint_is {{$command.Name}}' -l {{.Name}} -d '{{.Help}}'
{{- if .File}} -r{{else if .TakesValue}} -x{{end}}{{if .Words}} -a '{{join .Words " "}}'{{end}}
{{- end}}
{{- end}}
`

const powerShellCompletion = `# In $PROFILE: prunelint completion powershell | Out-String | Invoke-Expression
Register-ArgumentCompleter -Native -CommandName prunelint -ScriptBlock {
    param($word, $ast, $cursor)
    $offered = @{
        '' = '{{range .}}{{.Name}} {{end}}--help --version'
{{- range $command := .}}
        '{{.Name}}' = '{{join .Words " "}}'
        '{{.Name}} -' = '{{range .Flags}}--{{.Name}} {{end}}'
{{- range .Flags}}{{if .TakesValue}}
        '{{$command.Name}} --{{.Name}}' = '{{join .Words " "}}'
{{- end}}{{end}}
{{- end}}
    }
    $before = @($ast.CommandElements | Where-Object { $_.Extent.EndOffset -lt $cursor } | ForEach-Object { $_.Extent.Text })
    $key = if ($before.Count -gt 1) { $before[1] } else { '' }
    if ($before[-1] -ne '-' -and $offered.ContainsKey("$key $($before[-1])")) {
        $key = "$key $($before[-1])"
    } elseif ($key -and $word.StartsWith('-')) {
        $key = "$key -"
    }
    "$($offered[$key])".Split(' ') | Where-Object { $_ -and $_.StartsWith($word) }
}
`
