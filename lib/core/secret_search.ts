// Tells the secrets in a command line from its harmless values. In doubt a value is secret, unless it names a side.
import { unlessRefused } from "./errors.ts";
import { joinSecrets, type Secret, SECRET_MARK } from "./secrets.ts";
import { splitWords } from "./words.ts";

const CREDENTIAL_NAME =
  /(TOKEN|SECRETS?|PASS(WORD|WD|PHRASE)|CREDENTIALS?|APIKEY|(^|_)(KEY|PASS|PAT|AUTH(ORIZATION)?|CREDS|COOKIE))(_|\d*$)/i;
/** As in `MAX_TOKEN=4096` or `USE_AUTH=true`. */
const SWITCH_OR_COUNT = /^(\d{0,5}|true|false|on|off|yes|no|none)$/i;
/** The tokens of some services show by how they begin. */
const KNOWN_TOKEN =
  /\b(?:(?:hf|gh[pousr]|npm)_(?=[A-Za-z]*\d|[A-Za-z]{24})[A-Za-z\d]{14,}|(?:github_pat_|glpat-|sk-|xox[a-z]-|nvapi-|eyJ)(?:[\w.-]{20,})|AKIA[A-Z\d]{16})/g;
const RANDOM_TEXT = /(?<![a-z\d])(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i;
/** No path, name or figure holds such a text by chance. */
const UNMISTAKABLE = /^(?=.*\d)(?=.*[a-z]).{10}|^(?=.*[a-z]).{16}/is;

/** The variables that steer GPU libraries, compilers and the loader. */
const SETTING_NAME =
  /^(CUDA|CUBLAS|CUDNN|NVIDIA|NCCL|RCCL|HIP|HSA|ROC[A-Z]*|TRITON|(PY)?TORCH[A-Z]*|XLA|JAX|OMP|MKL|LD|LC)_|(PATH|FLAGS|_FILE|_DIR)$|^(CC|CXX|LANG)$/;
/** A name that says what its value chooses. */
const CHOICE_NAME = /(^|_)(MODE|BACKEND|DTYPE|ARCH|ALGO|SOLVER|FIND|DEBUG)(_|$)/;
const PATH = /^(\.{0,2}|~)\/[\w./:@ -]*$/;
/** Numbers, a word too short to guard anything, a placeholder, or a call in some code. */
const PLAIN_VALUE = /^-?\d{1,10}([.,:x]\d{1,10})*$|^.{0,6}$|\{\w+\}|^[\w.]+\(/;

/** Their values name or choose cases and sides, and are no variables. */
const NAMING_FLAG = /^--(param?|case?|where|baseline|filter|metric|side)$/;
const ENV_FLAG = /^--env?$/;

type Variable = readonly [name: string, value: string];

/** A word of a command line, with the flag whose value it may be. */
interface Argument {
  flag: string;
  text: string;
}

function argumentsOf(words: readonly string[]): Argument[] {
  return words.map((word, i) => {
    const [, flag = words[i - 1] ?? "", text = word] = /^(--[\w-]+)=(.*)$/s.exec(word) ?? [];
    return { flag, text };
  });
}

/** A text that cannot be split will be refused, in a message that quotes it. */
function wordsOf(text: string): string[] {
  return unlessRefused(() => splitWords(text)) ?? text.split(/[\s'"]+/);
}

function variableIn(word: string): Variable[] {
  const [, name, value = ""] = /^([A-Za-z_]\w*)=(.*)$/s.exec(word) ?? [];
  return name === undefined ? [] : [[name, value]];
}

/** A shell's `$NAME` only says where the value is. */
function holdsNoValue(value: string): boolean {
  return /^\$(\w+|\{\w+\})$/.test(value) || SECRET_MARK.test(value) || value === "";
}

function isNamedCredential([name, value]: Variable): boolean {
  if (!CREDENTIAL_NAME.test(name) || /_(FILE|PATH|DIR)$/i.test(name) || holdsNoValue(value)) return false;
  return /PASSW/i.test(name) || !SWITCH_OR_COUNT.test(value);
}

function credential([name, value]: Variable): Secret {
  return { name, value, lead: UNMISTAKABLE.test(value) ? undefined : `${name}=` };
}

/** `namesSide` says that the sides differ in this variable. */
function secretsOfVariable(variable: Variable, namesSide: boolean): Secret[] {
  const [name, value] = variable;
  if (isNamedCredential(variable) || value.match(KNOWN_TOKEN)?.[0] === value) return [credential(variable)];
  if (holdsNoValue(value) || PATH.test(value) || PLAIN_VALUE.test(value)) return [];
  const isSetting = SETTING_NAME.test(name) || CHOICE_NAME.test(name);
  if (RANDOM_TEXT.test(value) && !(isSetting && value.includes("/"))) return [credential(variable)];
  return namesSide || isSetting ? [] : [{ name, value, lead: `${name}=` }];
}

function secretsOfEnvFlags(texts: readonly string[]): Secret[] {
  const sides = texts.map((text) => wordsOf(text).flatMap(variableIn));
  return sides.flat().flatMap((variable) => {
    const isShared = sides.every((side) => side.some((other) => String(other) === String(variable)));
    return secretsOfVariable(variable, !isShared);
  });
}

/** The variables of `A=1 program`. One names a side where the same program also runs without that value. */
function secretsBeforePrograms(texts: readonly string[]): Secret[] {
  const commands = texts.map((text) => {
    const words = wordsOf(text).filter((word, i) => i > 0 || word !== "env");
    const start = words.findIndex((word) => variableIn(word).length === 0);
    return { variables: words.slice(0, Math.max(start, 0)).flatMap(variableIn), program: words[start] };
  });
  return commands.flatMap(({ variables, program }) =>
    variables.flatMap((variable) => {
      const namesSide = commands.some((other) => {
        const value = new Map(other.variables).get(variable[0]);
        return value === undefined ? other.program === program : value !== variable[1];
      });
      return secretsOfVariable(variable, namesSide);
    })
  );
}

/** As in `sh -c 'export TOKEN=...'`, `bench --api-key ...` or an address's `?token=...`. */
function namedCredentialsIn(text: string): Secret[] {
  const matches = text.matchAll(/(?<![\w-])(?:--([\w-]+)[= ]|([A-Za-z_]\w*)=)(?=(['"]?)([^\s'"&;,]+))/g);
  return [...matches].flatMap((match) => {
    const [, flag = "", name = flag.replaceAll("-", "_"), _quote, value = ""] = match;
    // In lower case it may as well be a keyword in some code, but not in a query or a connection string.
    const isField = /[?&;]/.test(text.charAt(match.index - 1)) || /passw/i.test(name);
    const isValue = (isField || UNMISTAKABLE.test(value)) && !/^-|[(/]/.test(value);
    const isSure = isValue || (flag === "" && name === name.toUpperCase());
    return isSure && isNamedCredential([name, value]) ? [credential([name, value])] : [];
  });
}

/** Over HTTP a user's name alone may be a token. Elsewhere it is none, as in `ssh://git@host`. */
function loginsIn(text: string): Secret[] {
  return [...text.matchAll(/(https?)?:\/\/([^\s/'"]+)@/gi)].flatMap(([, http, login = ""]) => {
    if (holdsNoValue(login) || !(http || login.includes(":"))) return [];
    const parts = login.split(":").filter((part) => UNMISTAKABLE.test(part));
    return [{ name: "URL_LOGIN", value: login, lead: "://" }, ...parts.map((value) => ({ name: "URL_TOKEN", value }))];
  });
}

function credentialsAnywhereIn(text: string): Secret[] {
  const tokens = (text.match(KNOWN_TOKEN) ?? []).map((value) => ({ name: "TOKEN", value }));
  return [...namedCredentialsIn(text), ...loginsIn(text), ...tokens];
}

/** The credentials among variables that are part of a case's name. */
export function credentialsAmong(variables: Readonly<Record<string, string>>): Secret[] {
  return Object.entries(variables).flatMap((variable) => secretsOfVariable(variable, true));
}

/** The credentials in an environment. Most of its values are none, so here only a name or a form makes one. */
export function findInheritedSecrets(variables: Readonly<Record<string, string>>): Secret[] {
  return Object.entries(variables).flatMap(([name, value]) => {
    const isPlace = PATH.test(value) && !/SECRET|PASSW/i.test(name);
    if (isPlace || !isNamedCredential([name, value])) {
      return credentialsAnywhereIn(value).map((secret) => ({ ...secret, name }));
    }
    // A log is written line by line, and a private key has many.
    const lines = value.split(/\r?\n/).filter((line) => line === value || UNMISTAKABLE.test(line));
    return lines.map((line) => credential([name, line]));
  });
}

/** The secrets in a script's arguments. */
export function findSecrets(words: readonly string[]): Secret[] {
  const given = argumentsOf(words).filter(({ flag }) => !NAMING_FLAG.test(flag));
  const envs = given.filter(({ flag }) => ENV_FLAG.test(flag)).map(({ text }) => text);
  const others = given.filter(({ flag }) => !ENV_FLAG.test(flag)).map(({ text }) => text);
  return joinSecrets([], [
    ...secretsOfEnvFlags(envs),
    ...secretsBeforePrograms(others),
    ...given.flatMap(({ text }) => credentialsAnywhereIn(text)),
  ]);
}
