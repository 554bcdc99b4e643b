// What `ptxas -v` prints, alone or among the other lines of a build's log.
import { inputError } from "../../core/errors.ts";
import { quoted, splitLines, withoutColour } from "../../core/text.ts";
import type { Kernel } from "../facts.ts";

const ENTRY = /Compiling entry function '([^']+)' for '(sm_\d+)([af]?)'/;
const FRAME = /(\d+) bytes stack frame, (\d+) bytes spill stores, (\d+) bytes spill loads/;
const USED = /Used (\d+) registers/;

export function isPtxasLog(text: string): boolean {
  return ENTRY.test(text);
}

function countBefore(words: string, line: string): number | undefined {
  const digits = new RegExp(`(\\d+) ${words}`).exec(line)?.[1];
  return digits === undefined ? undefined : Number(digits);
}

function addSpills(kernel: Kernel, [, , stores, loads]: readonly string[]): void {
  kernel.spillStoreBytes = (kernel.spillStoreBytes ?? 0) + Number(stores);
  kernel.spillLoadBytes = (kernel.spillLoadBytes ?? 0) + Number(loads);
}

export function readPtxasLog(text: string, file: string): Kernel[] {
  const kernels: Kernel[] = [];
  /** Where the last kernel began, until its registers have come. */
  let openAt: number | undefined;
  /** The functions that are compiled into a kernel follow it. Relocatable ones, which give it no stack, stand alone. */
  let takesCallees = false;
  const refuseOpen = (): void => {
    if (openAt === undefined) return;
    const cause = `the registers of ${quoted(kernels.at(-1)?.name ?? "")} do not follow`;
    const next = "The log is cut short, or compilers wrote to it at once: build with `make -O`, or give the binary";
    throw inputError({ file, line: openAt }, cause, next);
  };
  // A log that was copied from a CI's page may have no-break spaces.
  for (const [index, line] of splitLines(withoutColour(text).replaceAll("\u00a0", " ")).entries()) {
    const [, name, target = "", suffix] = ENTRY.exec(line) ?? [];
    if (name) {
      refuseOpen();
      const variant = suffix === "a" ? target + suffix : undefined;
      kernels.push({ name, target, variant, registers: 0, stackBytes: 0, sharedBytes: 0 });
      openAt = index + 1;
    }
    const kernel = kernels.at(-1);
    if (!kernel) continue;
    if (line.includes("bytes gmem")) takesCallees = false;
    const frame = FRAME.exec(line);
    if (frame && (openAt || takesCallees)) addSpills(kernel, frame);
    if (frame && openAt) kernel.stackBytes = Number(frame[1]);
    const registers = USED.exec(line)?.[1];
    if (!registers || !openAt) continue;
    const wholeStack = countBefore("bytes cumulative stack", line);
    kernel.registers = Number(registers);
    kernel.stackBytes = wholeStack ?? kernel.stackBytes;
    kernel.sharedBytes = countBefore("bytes smem", line) ?? 0;
    kernel.barriers = countBefore("barriers", line);
    takesCallees = wholeStack !== undefined;
    openAt = undefined;
  }
  refuseOpen();
  return kernels;
}
