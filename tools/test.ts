// Runs the tests, then prints one plain line with the counts. In CI a skipped test is a failure.
import { listScripts } from "./delivery/project.ts";

// Otherwise the first script to need a package would tell of its download in the middle of a test. With the
// lock file, Deno would put off fetching each package's list of versions until then.
const scripts = listScripts().map(({ name }) => `scripts/${name}.ts`);
const fetched = await new Deno.Command(Deno.execPath(), { args: ["cache", "--quiet", "--no-lock", ...scripts] }).spawn()
  .status;
if (!fetched.success) Deno.exit(fetched.code);

const report = Deno.makeTempFileSync({ suffix: ".xml" });
const targets = Deno.args.length > 0 ? Deno.args : ["tests"];
const { success } = await new Deno.Command(Deno.execPath(), {
  args: ["test", "--allow-all", "--no-check", "--parallel", `--junit-path=${report}`, ...targets],
}).spawn().status;

const cases = Deno.readTextFileSync(report).split("<testcase ").slice(1);
Deno.removeSync(report);
const failedCases = cases.filter((text) => /<(failure|error)\b/.test(text)).length;
// A test file that fails to load has no case in the report.
const failed = Math.max(failedCases, success ? 0 : 1);
const skipped = cases.filter((text) => /<skipped\b/.test(text)).length;
const skipsFail = skipped > 0 && Deno.env.get("CI") === "true";
if (skipsFail) console.error("Tests were skipped, but CI must install all that they need.");
console.log(
  `${cases.length - failedCases - skipped} passed, ${failed} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`,
);
Deno.exit(success && !skipsFail ? 0 : 1);
