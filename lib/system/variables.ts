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

/** Loaders, runtimes and libraries read these, so they change what a benchmark runs or how fast. */
const STEERING = [
  /^(LD_(LIBRARY_PATH|PRELOAD)|PYTHON(PATH|HOME|OPTIMIZE|MALLOC)|GLIBC_TUNABLES|GOMAXPROCS|GOGC|JAVA_TOOL_OPTIONS)$/,
  /^(G?OMP|KMP|MKL|OPENBLAS|BLIS|(ONE)?DNNL?|ATEN|MALLOC|NUMBA|NUMEXPR|RAYON|JULIA)_/,
  /^(CU(DA|BLAS(LT)?|DNN|FFT|PY)|[NR]CCL|UCX|HIP\w*|HSA|ROC(BLAS|FFT|SOLVER)|MIOPEN|TENSILE|AMD|GPU|SYCL|ONEAPI)_/,
  /^((PY)?TORCH\w*|TRITON|JAX|XLA|TF|VLLM|GGML|NVIDIA_TF32)_/,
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
  return !isCredential && !isGiven && !fits(HARMLESS, name);
}

export function hashRunVariables(): Hashes {
  return Object.fromEntries(Object.entries(hashVariables()).filter(([name]) => countsForRun(name)));
}

/** The variables that are not as a run found them. Of the `others`, it is not known whether a benchmark reads them. */
export function changedSinceRun(before: Hashes): { steering: string[]; others: string[] } {
  const changed = differing(before, hashRunVariables()).filter(countsForRun);
  const steering = changed.filter((name) => fits(STEERING, name));
  return { steering, others: changed.filter((name) => !steering.includes(name)) };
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
