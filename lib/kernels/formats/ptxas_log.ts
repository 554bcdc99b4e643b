// What `ptxas -v` prints, alone or among the other lines of a build's log.
import { inputError } from "../../core/errors.ts";
import { quoted, splitLines, withoutColour } from "../../core/text.ts";
import type { Kernel } from "../facts.ts";

const ENTRY = /Compiling entry function '([^']+)' for '(sm_\d+)([af]?)'/;
const PROPERTIES = /ptxas.*Function properties for (\S+)/;
const FRAME = /(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads/;
const USED = /Used (\d+) registers/;

export function isPtxasLog(text: string): boolean {
  return ENTRY.test(text);
}

function countBefore(words: string, line: string): number | undefined {
  const digits = new RegExp(`(\\d+) ${words}`).exec(line)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

export function readPtxasLog(text: string, file: string): Kernel[] {
  const kernels: Kernel[] = [];
  let open: { kernel: Omit<Kernel, "registers" | "sharedBytes">; line: number } | undefined;
  let described: string | undefined;
  const refuseOpen = (): void => {
    if (!open) return;
    const cause = `the registers of ${quoted(open.kernel.name)} do not follow`;
    const next = "The log is cut short, or compilers wrote to it at once: build with `make -O`, or give the binary";
    throw inputError({ file, line: open.line }, cause, next);
  };
  splitLines(withoutColour(text)).forEach((line, index) => {
    const [, name, target = "", suffix] = ENTRY.exec(line) ?? [];
    if (name) {
      refuseOpen();
      const variant = suffix === "a" ? target + suffix : undefined;
      open = { kernel: { name, target, variant, stackBytes: 0 }, line: index + 1 };
    }
    described = PROPERTIES.exec(line)?.[1] ?? described;
    if (!open) return;
    const [, frame, stores, loads] = described === open.kernel.name && FRAME.exec(line) || [];
    if (frame) {
      const spills = { spillStoreBytes: Number(stores), spillLoadBytes: Number(loads) };
      open.kernel = { ...open.kernel, stackBytes: Number(frame), ...spills };
    }
    const registers = USED.exec(line)?.[1];
    if (!registers) return;
    kernels.push({
      ...open.kernel,
      registers: Number(registers),
      stackBytes: countBefore("bytes cumulative stack", line) ?? open.kernel.stackBytes,
      sharedBytes: countBefore("bytes smem", line) ?? 0,
      barriers: countBefore("barriers", line),
    });
    open = undefined;
  });
  refuseOpen();
  return kernels;
}
