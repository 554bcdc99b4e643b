// What `wavekit completion SHELL` prints. The shell asks wavekit at each Tab, so a saved copy never falls behind.

/** As the first argument, asks for the candidates of the last one. Nothing is run. */
export const COMPLETE_FLAG = "--shell-complete";

const BASH = `# Completion for wavekit. Put this line in ~/.bashrc: source <(wavekit completion bash)
_wavekit() {
  local word words=() candidate
  # Bash cuts --flag=value into three words.
  for word in "\${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == = ]] || words+=("$word")
  done
  COMPREPLY=()
  while IFS=$'\\t' read -r candidate _; do
    COMPREPLY+=("$candidate")
  done < <("\${1/#\\~/$HOME}" ${COMPLETE_FLAG} "\${words[@]}" "$2" 2>/dev/null)
}
complete -o default -F _wavekit wavekit
`;

const ZSH = `#compdef wavekit
# Completion for wavekit. Put this line in ~/.zshrc, after compinit: source <(wavekit completion zsh)
_wavekit() {
  local -a candidates
  candidates=(\${(f)"$(\${~words[1]} ${COMPLETE_FLAG} "\${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)"})
  if (( $#candidates )); then
    candidates=("\${(@)candidates/$'\\t'/:}")
    candidates=("\${(@)candidates%:}")
    _describe wavekit candidates
  else
    compset -P '--[^=]#='
    _files
  fi
}
# Saved as _wavekit in a folder of fpath, this file is itself the function that completes.
if [[ $funcstack[1] == _wavekit ]]; then _wavekit "$@"; else compdef _wavekit wavekit; fi
`;

const FISH = `# Completion for wavekit. Save it as ~/.config/fish/completions/wavekit.fish
function __wavekit_has_candidates
    set -l words (commandline -opc)
    set -l program (string replace -r '^~' -- $HOME $words[1])
    set -l current (commandline -ct)
    set -g __wavekit_candidates ($program ${COMPLETE_FLAG} $words[2..] "$current" 2>/dev/null)
    set -q __wavekit_candidates[1]
end
complete -c wavekit -n __wavekit_has_candidates -f -a '$__wavekit_candidates'
`;

export const SHELL_SCRIPTS: ReadonlyMap<string, string> = new Map([["bash", BASH], ["zsh", ZSH], ["fish", FISH]]);
