import assert from "node:assert/strict";
import { parseSettingsFile } from "../../lib/cli/settings/file.ts";
import { findSettingsFiles, takeFileChoice } from "../../lib/cli/settings/find.ts";
import { readSection } from "../../lib/cli/settings/section.ts";
import { decodeText } from "../../lib/core/encoding.ts";
import { SCRIPT_NAMES } from "../../lib/subjects/script_names.ts";
import { ARGUMENTS } from "../../lib/versus/flags.ts";
import { savedForms, scriptPath } from "../support/harness.ts";
import { survivesDamage } from "../support/property.ts";
import { everyCommand } from "./definitions.ts";

const FILE = `version: 1
versus: # threshold: 9%
  commands: [old/bench, new/bench]
  threshold: 3%
  Max-Rounds: 20
  env: {A: 1.50, B: x y}
  case: {N: [1, 2]}
cases:
  - {match: ^tiny, threshold: 10%}
  - match: ^allreduce
    gate: false
  - {match: score, direction: higher}
`;

function read(text) {
  const file = parseSettingsFile(text, "f", { sections: ["versus"] });
  const section = readSection(file.itemsOf(["versus"]), ARGUMENTS);
  const values = Object.fromEntries([...section].map(([name, { value }]) => [name, value]));
  return JSON.parse(JSON.stringify({ ...values, rules: file.caseRules }));
}

Deno.test("a settings file reads alike however it was saved, and damage gives a clear error", () => {
  const clean = read(FILE);
  assert.deepEqual(clean, {
    commands: ["old/bench", "new/bench"],
    threshold: "3%",
    maxRounds: 20,
    envs: ["A=1.50 'B=x y'"],
    case: ["N=1,2"],
    rules: [{ match: "^tiny", threshold: 0.1 }, { match: "^allreduce", gate: false }, {
      match: "score",
      higherIsBetter: true,
    }],
  });
  for (const bytes of Object.values(savedForms(FILE))) assert.deepEqual(read(decodeText(bytes)), clean);
  survivesDamage(FILE, read);
});

Deno.test("a slip is named with its line, and the nearest right key", () => {
  const refuses = (right, wrong, message) => assert.throws(() => read(FILE.replace(right, wrong)), message);
  refuses("threshold: 3%", "treshold: 3%", /f:4: unknown setting "treshold"; the nearest is threshold/);
  refuses("versus:", "verses:", /f:2: unknown section "verses"; the nearest is versus/);
  refuses("gate:", "gates:", /f:11: unknown setting "gates"; the nearest is gate/);
  refuses("Rounds: 20", "Rounds: 0", /f:5: Max-Rounds is "0". Give a whole number from 1/);
  refuses("Max-Rounds: 20", "commit: a\n  commits: b", /f:6: commits is set twice/);
  refuses("3%", "[3%, 4%]", /f:4: threshold is not text/);
  refuses("10%", "much", /f:9: threshold: cannot read "much"/);
  refuses("^allreduce", "(", /f:10: match "\(" is no regular expression/);
  refuses("^allreduce", "a*", /f:10: match is "a\*", which matches every case/);
  refuses("^allreduce", "^allreduce|", /f:10: .*matches every case/);
  for (const broad of [".", ".*", "^(?!gemm)", "^(a|b|)$"]) assert.ok(read(FILE.replace("^allreduce", broad)));
  refuses("cases:", "  cases:", /f:8: cases is within a section/);
  refuses("match: score, ", "", /f:12: the rule has no match/);
  refuses(", direction: higher", "", /f:12: the rule sets nothing/);
  refuses("version: 1", "version: 2", /f:1: .*newer wavekit/);
});

Deno.test("every long flag of every command is a key of its own", async () => {
  for (const { script, definition } of await everyCommand()) {
    assert.ok(SCRIPT_NAMES.includes(script), script);
    assert.match(Deno.readTextFileSync(scriptPath(script)), /sections: SCRIPT_NAMES/);
    for (const [name, { flags, type, choices, min = 1 }] of Object.entries(definition.arguments)) {
      const key = flags.find((flag) => flag.startsWith("--"))?.slice(2) ?? (flags[0].startsWith("-") ? "" : name);
      if (key === "") continue;
      const value = type === "switch" || type === "toggle" ? "true" : String(choices?.[0] ?? min);
      assert.deepEqual([...readSection([{ key, value, place: { file: script } }], definition.arguments).keys()], [
        name,
      ]);
    }
  }
});

Deno.test("--config spoils no abbreviation, and --no-config reads nothing", () => {
  const words = ["--conf", "x", "--", "--config", "y"];
  assert.deepEqual(takeFileChoice(["--config=a", ...words], false), { choice: "a", words });
  assert.equal(takeFileChoice(words, true).choice, "x");
  assert.deepEqual(findSettingsFiles(takeFileChoice(["--no-config"], false).choice), []);
  assert.throws(() => takeFileChoice(["--config", "a", "--no-config"], false), /Give one/);
});
