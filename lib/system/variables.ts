// The variables that this process has inherited, and that its builds and benchmarks inherit in turn.
import { distinct } from "../core/collections.ts";
import { findInheritedSecrets } from "../core/secret_search.ts";
import { listSome } from "../core/text.ts";
import { sha256 } from "./fingerprint.ts";
import { concealer, keepSecrets } from "./secrets.ts";

/** Hashes by name. A value is never stored, since it may be a secret. */
export type Hashes = Readonly<Record<string, string>>;

/** These differ from one terminal, login, job or run of a CI service to the next, and say nothing of how to build. */
const HARMLESS = [
  /^(_|PWD|OLDPWD|SHLVL|TMPDIR|HOSTNAME|MAKELEVEL|MFLAGS|MAKE_TERM\w+|\w+_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL)$/,
  /^(TERM(_\w+|INFO|CAP)?|COLORTERM|(NO|FORCE)_COLOR|LS_COLORS|COLUMNS|LINES|PS\d|PAGER|EDITOR|DISPLAY|WINDOW(ID)?|STY|GPG_TTY)$/,
  /^(XAUTHORITY|KRB5CCNAME|INVOCATION_ID|JOURNAL_STREAM|SYSTEMD_EXEC_PID|XDG_(SESSION_\w+|RUNTIME_DIR))$/,
  /^(SSH_|TMUX|DBUS_|VSCODE_|SLURMD?_|SRUN_|GIT_|GITHUB_|RUNNER_|ACTIONS_|CI_|WAVEKIT_)/,
];

/** A doubt costs a build only its time, but a run all its rounds. So a run lets more of a login or a job pass. */
const HARMLESS_TO_RUNS = [
  /^(USER(NAME)?|LOGNAME|MAIL|SHELL|HOST|TZ|LANG(UAGE)?|VISUAL|BROWSER|TE?MP(DIR)?|(MAN|INFO)PATH|ENVIRONMENT|INIT_CWD|COLOR)$/,
  /^(_(_|Module|LM|CE_|CONDA|P9K)|LC_|XDG_|LESS|HIST|PROMPT|MOTD_|BASH_FUNC_|LMOD_|CONDA_(SHLVL|PREFIX_\d)|DENO_|npm_|WSL|WT_|KITTY_|GNOME_|ZELLIJ)/,
  /^(SBATCH_|SALLOC_|PRTE_MCA_plm_|OMPI_MCA_plm_|(I_MPI_)?HYDRA_|PMIX?_|PBS_|LSB_|KUBERNETES_|ZE_AFFINITY_MASK)/,
  /^(GITLAB_|BUILDKITE|CIRCLE_|JENKINS_|HUDSON_|TEAMCITY_|AGENT_|SYSTEM_|JOB_|Image(OS|Version)$)/,
  /^(CI|NODE_(NAME|LABELS)|EXECUTOR_NUMBER|STAGE_NAME|WORKSPACE(_TMP)?|BUILD_(BUILD)?(ID|NUMBER|TAG|UR[IL]))$/,
  /_(PID|UUID|SOCK(ET)?|(SESSION|WINDOW|JOB|RUN)_?ID|DISPLAY(_NAME|_URL)?|SERVICE_(HOST|PORT)|proxy|PROXY)$/,
];
/** Shells, make and git set these for themselves, so it tells nothing that a build names one. */
const SET_ANEW = /^(_|PWD|OLDPWD|SHLVL|TMPDIR|MAKELEVEL|MFLAGS|GIT_\w+)$/;
/** Where an editor's terminal has the editor's own commands. */
const EDITOR_FOLDER = /\/\.(vscode|cursor)-server/;

function fits(patterns: readonly RegExp[], name: string): boolean {
  return patterns.some((pattern) => pattern.test(name));
}

/** What counts of a variable's value, if anything does. */
function essenceOf(name: string): string | undefined {
  const value = Deno.env.get(name);
  // Under make, this has the job server's address, and after `--` the variables of make's command line.
  if (name === "MAKEFLAGS") return value?.split("-- ")[1];
  if (value === undefined || !name.endsWith("PATH")) return JSON.stringify([value]);
  // A shell within a shell adds its folders a second time.
  return JSON.stringify([distinct(value.split(":")).filter((folder) => !EDITOR_FOLDER.test(folder)).join(":")]);
}

/** For a build. Even a harmless variable counts if it is among the `named`, whether it is set or not. */
export function hashVariables(named: readonly string[] = []): Hashes {
  const set = Object.keys(Deno.env.toObject()).filter((name) => !fits(HARMLESS, name));
  const names = distinct([...set, ...named.filter((name) => fits(HARMLESS, name) && !SET_ANEW.test(name))]);
  const entries = names.sort().flatMap((name) => {
    const essence = essenceOf(name);
    return essence === undefined ? [] : [[name, sha256(`${name}=${essence}`).slice(0, 12)]];
  });
  return Object.fromEntries(entries);
}

/** Credentials are renewed, and a journal is shared, so it has not even a hash of one. */
function countsForRun(name: string): boolean {
  const isCredential = findInheritedSecrets({ [name]: Deno.env.get(name) ?? "" }).length > 0;
  const isGiven = concealer().secrets.some((secret) => secret.name === name);
  return !isCredential && !isGiven && !fits([...HARMLESS, ...HARMLESS_TO_RUNS], name);
}

export function hashRunVariables(): Hashes {
  return Object.fromEntries(Object.entries(hashVariables()).filter(([name]) => countsForRun(name)));
}

/** The variables that are not as a run found them, but for those that the user has declared harmless. */
export function changedSinceRun(before: Hashes): string[] {
  const declared = Deno.env.get("WAVEKIT_HARMLESS")?.split(/[ ,]+/) ?? [];
  return differing(before, hashRunVariables()).filter((name) => countsForRun(name) && !declared.includes(name));
}

export function differing(before: Hashes, now: Hashes): string[] {
  return Object.keys({ ...before, ...now }).filter((name) => before[name] !== now[name]);
}

export function nameVariables(names: readonly string[]): string {
  return `the variable${names.length > 1 ? "s" : ""} ${listSome(names)}`;
}

/** Call it before starting a user's program, which may print any of its variables. */
export function concealInherited(): void {
  keepSecrets([], findInheritedSecrets(Deno.env.toObject()));
}
