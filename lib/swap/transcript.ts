// What the user sees of the builds.
import { basename } from "node:path";
import type { BuildOptions, Built, Failed } from "../build/build.ts";
import { shown } from "../build/paths.ts";
import { plural, printable } from "../core/text.ts";
import { note } from "../system/terminal.ts";
import { withSuffix } from "./names.ts";
import type { Project } from "./project.ts";
import type { VariantSide } from "./sides.ts";

/** Of one build. */
export interface BuildTranscript {
  listeners?: Omit<BuildOptions, "folder">;
  /** `afreshFor` is why an earlier build is not used. */
  begin(afreshFor?: string): void;
  /** Prints what was held back. */
  flush(): void;
  end(result: Built | Failed): void;
}

interface TranscriptOptions {
  isSweep: boolean;
  atOnce: number;
  /** Of all the builds. */
  count: number;
  say(line: string): void;
}

/** All that a build prints. Where several run at once, it is held back until the end, so that their lines do not mix. */
function inFull(project: Project, { name, variant }: VariantSide, { atOnce, say }: TranscriptOptions): BuildTranscript {
  const { kernels, inPlace, binary } = project;
  const held: (() => void)[] = [];
  function show(line: string, stream = "stdout"): void {
    const write = (): void => stream === "stdout" ? say(line) : note(line);
    if (atOnce > 1) held.push(write);
    else write();
  }
  return {
    listeners: { onLine: show, onRun: () => show(`Building ${basename(withSuffix(binary, variant.name))}...`) },
    begin(afreshFor) {
      show(`Suffix: ${printable(name)}`);
      if (variant.folder === undefined) show(`Taking the kernel files in ${kernels} as they are`);
      else show(`Swapping kernel files from ${variant.folder} to ${kernels}${inPlace ? "" : " in a private copy"}`);
      if (afreshFor) show(`${name} is built from nothing, since ${afreshFor}.`, "stderr");
    },
    flush: () => held.forEach((write) => write()),
    end(result) {
      if (result.kind === "failed") {
        note(printable(`kernel_swap: ${name}: ${result.detail}. Log: ${shown(result.log)}`));
      }
    },
  };
}

/** Gives the transcript of each build. In a sweep that is one line, unless the user's own files are being swapped. */
export function startTranscripts(project: Project, options: TranscriptOptions): (side: VariantSide) => BuildTranscript {
  const { isSweep, atOnce, count, say } = options;
  if (!isSweep || project.inPlace) return (side) => inFull(project, side, options);
  say(`Building ${plural(count, "combination")}, ${atOnce} at a time...`);
  let ended = 0;
  return ({ name }) => ({
    begin() {},
    flush() {},
    end(result) {
      const state = result.kind === "failed" ? "FAILED" : result.isCached ? "built before" : "built";
      ended++;
      say(printable(`[${ended}/${count}] ${name}: ${state}`));
    },
  });
}
