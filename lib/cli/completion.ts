// What can come next on a command line, from the same definitions as the parser and `--help`.
import {
  type Argument,
  type Arguments,
  type Command,
  type CommandGroup,
  COMMON_FLAGS,
  dashed,
  negated,
} from "./command.ts";

/** A word that fits, and what it means. Where none fits, the shell offers file names. */
export type Candidate = readonly [word: string, help: string];

/** The flags that `wavekit` and every script answer at once. */
export const QUESTIONS: readonly Candidate[] = [["--help", "show the help"], ["--version", "show the version"]];

function flagsOf(all: Arguments): Candidate[] {
  const own = Object.values(all).flatMap(({ flags, help, type }) => {
    const opposites = type === "toggle" ? flags.map(negated) : [];
    return [...flags, ...opposites].filter((flag) => flag.startsWith("-")).map((flag): Candidate => [flag, help]);
  });
  return [...own, ...COMMON_FLAGS.map(([flag, , help]): Candidate => [flag, help]), ...QUESTIONS];
}

function valuesOf(argument: Argument): string[] {
  const choices = "choices" in argument ? argument.choices ?? [] : [];
  const word = "or" in argument && argument.or ? [argument.or] : [];
  return [...choices, ...word].map(String);
}

/** The argument that `word` names, if it is a flag that takes a value. */
function awaitingValue(all: Arguments, word = ""): Argument | undefined {
  const named = Object.values(all).find(({ flags }) => flags.map(dashed).includes(dashed(word)));
  return word.startsWith("-") && named?.type !== "switch" && named?.type !== "toggle" ? named : undefined;
}

function candidatesOf(script: Command | CommandGroup, before: readonly string[], current: string): Candidate[] {
  const [, joinedFlag] = /^(--[^=]+)=/.exec(current) ?? [];
  if (joinedFlag !== undefined) {
    const argument = awaitingValue(script.arguments, joinedFlag);
    return (argument ? valuesOf(argument) : []).map((value) => [`${joinedFlag}=${value}`, ""]);
  }
  const argument = awaitingValue(script.arguments, before.at(-1));
  // A flag's value may be `-1`, so a dash alone does not mean that the next flag has begun.
  if (argument && !current.startsWith("--")) return valuesOf(argument).map((value) => [value, ""]);
  if (current.startsWith("-")) return flagsOf(script.arguments);
  return "run" in script ? [] : Object.entries(script.commands).map(([name, { summary }]) => [name, summary]);
}

/** The candidates for the last of `words`, which are a script's arguments up to the cursor. */
export async function complete(script: Command | CommandGroup, words: readonly string[]): Promise<Candidate[]> {
  const before = words.slice(0, -1);
  if (before.includes("--")) return [];
  const commands = "run" in script ? [] : Object.entries(script.commands);
  for (const [index, word] of before.entries()) {
    const chosen = commands.find(([name]) => name === word)?.[1];
    const isValue = awaitingValue(script.arguments, before[index - 1]) !== undefined;
    if (chosen && !isValue) return await complete(await chosen.load(), words.slice(index + 1));
  }
  return candidatesOf(script, before, words.at(-1) ?? "");
}

/** The answer to a shell: a line for each candidate that begins as the last word does, with a tab before its help. */
export function formatCandidates(candidates: readonly Candidate[], words: readonly string[]): string {
  const fitting = candidates.filter(([word]) => word.startsWith(words.at(-1) ?? ""));
  return fitting.map(([word, help]) => `${word}\t${help}\n`).join("");
}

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
