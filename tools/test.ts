// Runs the tests, then prints one plain line with the counts. In CI a skipped test is a failure.
// With --both-slurms the cluster tests then run on a second version of Slurm, and that line counts them too.
import { sum } from "../lib/core/numbers.ts";
import { listScripts } from "./delivery/project.ts";

const BOTH_SLURMS = "--both-slurms";
const CLUSTER_TESTS = ["tests/run/slurm", "tests/swap/jobs_test.ts"];

// Otherwise the first script to need a package would tell of its download in the middle of a test. With the
// lock file, Deno would put off fetching each package's list of versions until then.
const scripts = listScripts().map(({ name }) => `scripts/${name}.ts`);
const fetched = await new Deno.Command(Deno.execPath(), { args: ["cache", "--quiet", "--no-lock", ...scripts] }).spawn()
  .status;
if (!fetched.success) Deno.exit(fetched.code);

interface Counts {
  passed: number;
  failed: number;
  skipped: number;
}

/** `wrapper` is a program that runs Deno in another system. */
async function runTests(targets: readonly string[], wrapper?: string, env?: Record<string, string>): Promise<Counts> {
  const report = Deno.makeTempFileSync({ dir: wrapper && "/tmp", suffix: ".xml" });
  const flags = ["test", "--allow-all", "--no-check", "--parallel", `--junit-path=${report}`, ...targets];
  const args = wrapper ? [Deno.execPath(), ...flags] : flags;
  const { success } = await new Deno.Command(wrapper ?? Deno.execPath(), { args, env }).spawn().status;
  const cases = Deno.readTextFileSync(report).split("<testcase ").slice(1);
  Deno.removeSync(report);
  const failed = cases.filter((text) => /<(failure|error)\b/.test(text)).length;
  const skipped = cases.filter((text) => /<skipped\b/.test(text)).length;
  // A test file that fails to load has no case in the report.
  return { passed: cases.length - failed - skipped, failed: Math.max(failed, success ? 0 : 1), skipped };
}

const targets = Deno.args.filter((word) => word !== BOTH_SLURMS);
// Many tests wait for Slurm or a time limit, so more files than cores run at once.
const jobs = Deno.env.get("DENO_JOBS") ?? String(navigator.hardwareConcurrency + 2);
// The GPU back end would set this for all test files at once, in the middle of their builds.
const env = { DENO_JOBS: jobs, CUDA_DEVICE_MAX_CONNECTIONS: "1" };
const runs = [await runTests(targets.length > 0 ? targets : ["tests"], undefined, env)];
if (Deno.args.includes(BOTH_SLURMS)) {
  console.log("The cluster tests again, on the Slurm of Debian 13:");
  // They mostly wait for Slurm, so all their files can run at once.
  runs.push(await runTests(CLUSTER_TESTS, ".ci/debian13", { DENO_JOBS: "8" }));
}

const total = (name: keyof Counts): number => sum(runs.map((counts) => counts[name]));
const skipped = total("skipped");
const skipsFail = skipped > 0 && Deno.env.get("CI") === "true";
if (skipsFail) console.error("Tests were skipped, but CI must install all that they need.");
console.log(`${total("passed")} passed, ${total("failed")} failed${skipped > 0 ? `, ${skipped} skipped` : ""}`);
Deno.exit(total("failed") === 0 && !skipsFail ? 0 : 1);
