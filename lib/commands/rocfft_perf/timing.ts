import { join } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Problem } from "../../fft/problem.ts";
import { statOf } from "../../system/files.ts";
import { fingerprint, hashFile } from "../../system/fingerprint.ts";
import { describeMachine, type SpecsPart } from "../../system/specs.ts";
import { print } from "../../system/terminal.ts";
import { measure, type Measured } from "../../experiment/measure.ts";
import type { RunSettings } from "../../experiment/run_settings.ts";
import { warnOfUntested } from "./accutest.ts";
import { metaByTag, planCases } from "./cases.ts";
import { DatFiles } from "./dat_files.ts";
import type { Devices } from "./devices.ts";
import type { GlobalOptions } from "../../workloads/fft/options.ts";
import { benchProtocol } from "./protocol.ts";
import type { Bench } from "./sides.ts";
import { Transcript } from "./transcript.ts";

export interface TimingOptions extends RunSettings, GlobalOptions, Devices {
  benches: readonly Bench[];
  trials: number;
  device: number;
  sequence?: number;
  hipskip: boolean;
  specsType: SpecsPart;
  /** The tokens that have an accuracy test, if that is to be checked. */
  tested?: ReadonlySet<string>;
  /** Whatever else `--resume` must find unchanged. */
  settings?: Readonly<Record<string, string>>;
}

/** Times problems into the benches' run directories, printing what the original prints. */
export async function timeProblems(problems: readonly Problem[], options: TimingOptions): Promise<Measured> {
  const { benches, device, trials, sequence, hipskip, verbose, launcher, spread, tested } = options;
  const planned = planCases(
    problems,
    spread,
    ({ name: _name, ...variant }) =>
      benches.map(({ argv, libraries, env, outputs }) => ({
        sides: outputs.map(({ side }) => side),
        data: { bench: argv, libraries, env, sequence, hipskip, trials, verbose, launcher, ...variant },
      })),
  );
  const libraries = distinct(benches.flatMap((bench) => bench.libraries));
  const settings = {
    "--bench": benches.map(({ argv }) => argv),
    "--lib": libraries,
    "--ntrial": trials,
    "--sequence": sequence,
    "--hipskip": hipskip,
    "--ngpus": spread.gpus > 1 ? spread.gpus : undefined,
    "--mp_size": spread.ranks > 1 ? spread.ranks : undefined,
    "--mp_exec": launcher,
    "--ingrid": spread.ingrid,
    "--outgrid": spread.outgrid,
    ...options.settings,
  };
  const specs = await describeMachine(Number.parseInt(options.gpus ?? "") || device, options.specsType);
  const outputs = benches.flatMap((bench) => bench.outputs).map(({ side, folder }) => ({
    prefix: join(folder, "/"),
    sides: [side],
    derived: new DatFiles(folder, planned.tags, specs),
  }));
  const transcript = new Transcript(planned.sizes, options.rounds, options);
  const draft = {
    tool: "rocfft_perf",
    work: planned.cases,
    devices: [String(device)],
    settings,
    extra: metaByTag(planned),
  };
  const result = await measure(draft, options, {
    protocol: benchProtocol,
    outputs,
    specs: options.specsType,
    settingsOfVersion1: () => ({
      "the benches' builds": benches.map(({ argv }) => fingerprint(argv)),
      "the libraries' builds": libraries.map((path) => statOf(path) ? hashFile(path).slice(0, 16) : "unknown"),
    }),
    ...transcript.listeners(problems.length),
  });
  const measurements = result.measurements();
  print();
  if (tested) warnOfUntested(measurements, tested, transcript, options.logfile);
  transcript.listFailures(measurements);
  return result;
}
