import assert from "node:assert/strict";
import { decodeText } from "../../../lib/core/encoding.ts";
import { expandRule } from "../../../lib/fft/suites/rule.ts";
import { findTokens, tokenProblems } from "../../../lib/fft/suites/token_suite.ts";
import { parseYamlSuite } from "../../../lib/fft/suites/yaml_suite.ts";
import { formatToken } from "../../../lib/fft/token.ts";
import { savedForms } from "../../support/harness.ts";
import { survivesDamage } from "../../support/property.ts";

const fromYaml = (text, name) => parseYamlSuite(text, "s.yaml", name).flatMap((rule) => [...expandRule(rule)]);
const fromTokens = (text, name) => tokenProblems(findTokens(text, "t.txt"), "t.txt", name);
const ONE_KIND = "precision: single, direction: forward, real: false, inplace: false";

const YAML = `version: 1
first: {length: 8}
mine:
  - length: [64, 8x4, [2, 3, 5]]
    batch: [1, 10]
    precision: half
    real: true
  # A comment.
  - name: v1.2
    length: 16x16
    istride: [32, 2]
    idist: 512
    meta: {caption: Every second element}
`;

Deno.test("a YAML rule is the product of its choices, and takes every kind that it leaves open", () => {
  const problems = fromYaml(YAML, "mine");
  assert.equal(problems.length, 3 * 2 * 4 + 16);
  assert.deepEqual(problems.slice(0, 3).map(({ tag, length, batch }) => [tag, length, batch]), [
    ["mine_1D_half_forward_real_in-place", [64], 1],
    ["mine_1D_half_forward_real_in-place", [64], 10],
    ["mine_2D_half_forward_real_in-place", [8, 4], 1],
  ]);
  const { tag, istride, idist, meta } = problems.at(-1);
  assert.deepEqual([tag, istride, idist, meta.caption], [
    "v1.2_2D_double_backward_complex_out-of-place",
    [32, 2],
    512,
    "Every second element",
  ]);
  for (const bytes of Object.values(savedForms(YAML))) assert.deepEqual(fromYaml(decodeText(bytes), "mine"), problems);
});

Deno.test("YAML ranges count, grow, keep primes, and multiply into axes", () => {
  const lengths = (length) =>
    fromYaml(`s: {length: ${length}, ${ONE_KIND}}`).map((item) => item.length.join("x")).join(" ");
  assert.equal(lengths("[{from: 10, to: 20, step: 5}, 7]"), "10 15 20 7");
  assert.equal(lengths("{from: 3, to: 30, times: 3, dimension: 2}"), "3x3 9x9 27x27");
  assert.equal(lengths("{from: 1, to: 12, primes: true}"), "2 3 5 7 11");
  assert.equal(lengths("{x: [2, 4], y: {from: 5, to: 6}}"), "2x5 2x6 4x5 4x6");
});

Deno.test("a mistake in YAML names the file, the line and the field", () => {
  const mistakes = [
    ["batch: [1, 10]", "bacth: 1", /s.yaml:5: in rule 1 of mine, there is no field "bacth". Try batch/],
    ["batch: [1, 10]", "batch: []", /s.yaml:5: .*at least one value/],
    ["half", "quad", /s.yaml:6: .*precision is "quad"/],
    ["16x16", "16x0", /s.yaml:10: in rule 2 of mine, length is "16x0"/],
    ["16x16", "{from: 9, to: 3}", /s.yaml:10: .*to is 3/],
    ["16x16", "{x: 2, z: 2}", /y is missing/],
    ["[32, 2]", "2", /s.yaml:11: .*one stride for each axis of 16x16/],
    ["v1.2", "../up", /s.yaml:9: .*no slash/],
    ["caption: Every second element", "scaling: week", /s.yaml:13: .*strong or weak/],
    ["real: true", "real: [true", /s.yaml:\d+: not valid YAML/],
    ["version: 1", "version: 2", /s.yaml:1: .*newer wavekit/],
    ["mine:", "mien:", /no suite "mine". Try s.yaml:mien/],
  ];
  for (const [right, wrong, message] of mistakes) {
    assert.throws(() => fromYaml(YAML.replace(right, wrong), "mine"), message);
  }
  assert.throws(() => fromYaml(YAML), /several suites.*first, mine/);
});

Deno.test("a suite past the limit is refused before it is made", () => {
  const wide = "{from: 1, to: 50000}";
  const rules = [
    "{length: {from: 1, to: 9000000000000}}",
    `{length: {x: ${wide}, y: ${wide}}}`,
    `{length: ${wide}, batch: ${wide}}`,
    `[&a {length: ${wide}}, *a]`,
  ];
  for (const rule of rules) assert.throws(() => parseYamlSuite(`s: ${rule}`, "s.yaml"), /s.yaml:1: .*limit of 1000000/);
});

const DENSE = { length: [64, 52], batch: 3, direction: -1, real: true, inplace: true, precision: "half" };
const STRIDED = { ...DENSE, inplace: false, istride: [200, 2], ostride: [27, 1], idist: 12800, odist: 1728 };
const [A, B] = [DENSE, STRIDED].map(formatToken);
const PLANAR = A.replace("HI", "HP");
const LIST = `# Mine\n${A}\n\n${B}\n${PLANAR}\n`;

Deno.test("a list of tokens gives their problems, however it was saved", () => {
  const problems = fromTokens(LIST, "again");
  assert.deepEqual(problems[0], {
    ...DENSE,
    tag: "again_2D_half_forward_real_in-place",
    meta: undefined,
    token: undefined,
  });
  assert.deepEqual(problems.map((problem) => problem.token ?? `flags: ${formatToken(problem)}`), [
    `flags: ${A}`,
    `flags: ${B}`,
    PLANAR,
  ]);
  const forms = [
    ...Object.values(savedForms(LIST)).map(decodeText),
    LIST.toUpperCase(),
    `Slow cases\ntoken;ms\n"${A}";1,5\n;;\n${B}\t2\t1.0\t1.1\n - ${PLANAR}`,
  ];
  for (const text of forms) assert.deepEqual(fromTokens(text, "again"), problems);
});

Deno.test("the output of run, test and compare gives the failed and the slower tokens", () => {
  const tokens = (text, name) => fromTokens(text, name).map(formatToken);
  assert.deepEqual(
    tokens(`Timing 2 problems in 1 groups\n\ntag (group 0 of 1): 2 problems\n.x\nfailed tokens:\n${B}\n`),
    [B],
  );
  const test = `reading a\nfaster:\n['${A}', 2.0, 1.0]\nslower:\n['${B}', 1.0, 2.0]\nncompare: 2\n`;
  assert.deepEqual([tokens(test), tokens(test, "slower"), tokens(test, "faster")], [[B], [B], [A]]);
  assert.throws(() => tokens(test, "failed"), /no case is listed as failed/);
  const cases = [{ name: A, verdict: "same", group: "one" }, { name: B, verdict: "slower", group: "two" }];
  assert.deepEqual(fromTokens(JSON.stringify({ format: "wavekit-comparison", cases })).map(({ tag }) => tag), ["two"]);
});

Deno.test("a line that is not one whole token is an error, never a gap", () => {
  for (const line of [B.slice(0, 60), B.slice(3), "oops", `${A} ${B}`, A.replace("len_64", "len_0")]) {
    assert.throws(() => fromTokens(`${A}\n${line}\n`), /t.txt:2: /, line);
  }
  assert.throws(() => fromTokens(""), /no token is listed/);
});

Deno.test("damaged suites give problems or a clear error", () => {
  const sound = (problems) =>
    assert.ok(
      problems.every(({ tag, length, batch }) => !tag.includes("/") && [...length, batch].every((n) => n >= 1)),
    );
  survivesDamage(YAML, (text) => fromYaml(text, "mine"), sound);
  survivesDamage("s: {length: {x: [2, {from: 3, to: 9, primes: true}], y: 4}}", (text) => fromYaml(text), sound);
  survivesDamage(LIST, (text) => fromTokens(text), sound);
  survivesDamage(
    JSON.stringify({ format: "wavekit-comparison", cases: [{ name: A, verdict: "slower", group: "g" }] }),
    (text) => fromTokens(text),
    sound,
  );
});
