import { inputError } from "../../core/errors.ts";
import { isRecord } from "../../core/json.ts";
import { LIMITS } from "../../core/limits.ts";
import { product } from "../../core/numbers.ts";
import { printable, splitLines } from "../../core/text.ts";
import { parseYaml } from "../../core/yaml.ts";
import { makeTag } from "../problem.ts";
import { FieldReader, LAYOUT_KEYS, noSuchSuite, tooManyProblems } from "./fields.ts";
import { countProblems, type Rule } from "./rule.ts";
import { cubes, geometric, isPrime, range, type Size } from "./sizes.ts";

const VERSION = 1;
const RULE_KEYS = ["name", "length", "batch", "precision", "direction", "inplace", "real", ...LAYOUT_KEYS, "meta"];
const RANGE_KEYS = ["from", "to", "step", "times", "primes"];
const AXES = ["x", "y", "z"];
const GREATEST_PRIME = 2 ** 32;

/** The line of a rule's field, or of the nearest thing around it. The parser keeps no positions. */
function findLine(text: string, suite: string, index: number, key: string): number | undefined {
  const lines = splitLines(text);
  const start = lines.findIndex((line) => /^["']?(.*?)["']?:/.exec(line)?.[1] === suite);
  if (start < 0) return undefined;
  const next = lines.findIndex((line, i) => i > start && /^[^\s#-]/.test(line));
  const end = next < 0 ? lines.length : next;
  const textAt = (i: number): string => lines[i] ?? "";
  const body = range(start + 1, end - 1).filter((i) => /^\s*[^\s#]/.test(textAt(i)));
  const dash = /^ *-/.exec(textAt(body[0] ?? start))?.[0];
  const items = dash ? body.filter((i) => textAt(i).startsWith(dash)) : [];
  const first = items[index] ?? start;
  const own = range(first, (items[index + 1] ?? end) - 1);
  return (own.find((i) => textAt(i).replace(/#.*/s, "").includes(`${key}:`)) ?? first) + 1;
}

/** Reads one rule. No list is made that would pass `room`, the number of problems that the suite may still take. */
class RuleReader {
  constructor(
    private readonly read: FieldReader,
    private readonly room: number,
    private readonly tooMany: () => Error,
  ) {}

  #claim(count: number): void {
    if (count > this.room) throw this.tooMany();
  }

  /** One item or a list of them, each of which stands for some values. */
  #each<T>(key: string, value: unknown, expand: (item: unknown) => T[]): T[] {
    let count = 0;
    const values = (Array.isArray(value) ? value : [value]).flatMap((item) => {
      const some = expand(item);
      this.#claim(count += some.length);
      return some;
    });
    if (values.length === 0) throw this.read.wrong(key, value, "at least one value");
    return values;
  }

  #range(item: Record<string, unknown>): number[] {
    const read = this.read;
    const from = read.count("from", item.from);
    const to = read.count("to", item.to, from);
    const primes = read.flag("primes", item.primes ?? false);
    const step = read.count("step", item.step ?? 1);
    if (item.times !== undefined) {
      if (item.step !== undefined || primes) {
        throw read.wrong("times", item.times, "just one of step, times and primes");
      }
      return geometric(from, to, read.count("times", item.times, 2));
    }
    if (primes && to > GREATEST_PRIME) throw read.wrong("to", to, `at most ${GREATEST_PRIME} with primes`);
    this.#claim((to - from) / step);
    const values = range(from, to, step).filter((n) => !primes || isPrime(n));
    if (values.length === 0) throw read.wrong("to", to, "a range that holds a prime");
    return values;
  }

  #numbers(key: string, value: unknown): number[] {
    return this.#each(key, value, (item) => {
      if (!isRecord(item)) return [this.read.count(key, item)];
      this.read.onlyKeys(item, RANGE_KEYS);
      return this.#range(item);
    });
  }

  #sizes(item: unknown): Size[] {
    const read = this.read;
    if (!isRecord(item)) return [read.size("length", item)];
    if (!AXES.some((axis) => axis in item)) {
      read.onlyKeys(item, [...RANGE_KEYS, "dimension"]);
      const dimension = read.count("dimension", item.dimension ?? 1);
      if (dimension > AXES.length) throw read.wrong("dimension", dimension, "1, 2 or 3");
      return cubes(this.#range(item), dimension);
    }
    read.onlyKeys(item, AXES);
    const axes = AXES.slice(0, Object.keys(item).length).map((axis) => this.#numbers(axis, item[axis]));
    this.#claim(product(axes.map(({ length }) => length)));
    return axes.reduce<Size[]>((sizes, axis) => sizes.flatMap((size) => axis.map((n) => [...size, n])), [[]]);
  }

  rule(fields: unknown, suite: string): Rule {
    const read = this.read;
    if (!isRecord(fields)) throw read.wrong("the rule", fields, "fields such as `length: 64`");
    read.onlyKeys(fields, RULE_KEYS);
    const choices = <T>(key: string, one: (item: unknown) => T): T[] | undefined =>
      fields[key] === undefined ? undefined : this.#each(key, fields[key], (item) => [one(item)]);
    const length = this.#each(
      "length",
      fields.length,
      (item) => this.#sizes(item).map((size) => read.size("length", size)),
    );
    const name = read.tag("name", typeof fields.name === "number" ? String(fields.name) : fields.name ?? suite);
    const rule = {
      name,
      length,
      batch: this.#numbers("batch", fields.batch === undefined ? 1 : fields.batch),
      precision: choices("precision", (item) => read.precision(item)),
      direction: choices("direction", (item) => read.direction(item)),
      inplace: choices("inplace", (item) => read.flag("inplace", item)),
      real: choices("real", (item) => read.flag("real", item)),
      layout: read.layout(fields, length),
      meta: read.meta(fields.meta),
    };
    this.#claim(countProblems(rule));
    const longest = { length: [1], batch: 1, direction: 1, real: false, inplace: false, precision: "single" } as const;
    read.tag("name", makeTag(name, longest));
    return rule;
  }
}

/** The rules of one suite of a YAML file. `name` may be left out where the file has just one. */
export function parseYamlSuite(text: string, file: string, name: string | undefined): Rule[] {
  const document = parseYaml(text, file);
  if (!isRecord(document)) {
    throw inputError({ file, line: 1 }, "expected suites under their names", "Begin with a line such as `mine:`");
  }
  const { version = VERSION, ...suites } = document;
  const names = Object.keys(suites);
  if (version !== VERSION) {
    const place = { file, line: findLine(text, "version", 0, "version") };
    throw inputError(place, `the version is not ${VERSION}`, "Read the file with a newer wavekit");
  }
  const suite = name ?? (names.length === 1 ? names[0] : undefined);
  if (suite === undefined || !names.includes(suite)) throw noSuchSuite(file, name, names);
  const listed = suites[suite];
  let room: number = LIMITS.cases;
  return (Array.isArray(listed) && listed.length > 0 ? listed : [listed]).map((fields, index) => {
    const place = (key: string): { file: string; line?: number } => ({ file, line: findLine(text, suite, index, key) });
    const read = new FieldReader((key, cause, nextStep) =>
      inputError(place(key), `in rule ${index + 1} of ${printable(suite)}, ${cause}`, nextStep)
    );
    const rule = new RuleReader(read, room, () => tooManyProblems(place("length"))).rule(fields, suite);
    room -= countProblems(rule);
    return rule;
  });
}
