import { formatPlace } from "../../core/errors.ts";
import { formatTable, right } from "../../core/table.ts";
import { joinLines, listSome, plural, printable } from "../../core/text.ts";
import { type Edit, LF, textOf } from "../bytes.ts";
import { editsOf } from "../edits.ts";
import type { Listing } from "../listing.ts";
import type { Plan } from "../plan.ts";
import { type FunctionRecord, maximaOf } from "../records.ts";
import type { KernelReview } from "../review.ts";
import type { Prepared } from "./patching.ts";

function formatEdit({ source, file }: Listing, { line, start, end, text }: Edit): string[] {
  const place = formatPlace({ file, line });
  const marked = (mark: string, content: string): string => `${mark} ${printable(content.trim())}`;
  const addsLines = start === end && text.endsWith("\n");
  if (addsLines) return [place, ...text.trimEnd().split("\n").map((added) => marked("+", added))];
  const lineStart = source.lastIndexOf(LF, start - 1) + 1;
  const lineEnd = source.indexOf(LF, end);
  const head = textOf(source, { start: lineStart, end: start });
  const old = textOf(source, { start, end });
  const tail = textOf(source, { start: end, end: lineEnd < 0 ? source.length : lineEnd });
  return [place, marked("-", head + old + tail), marked("+", head + text + tail)];
}

/** Each edit as its place, the old line and the new one. */
export function formatEdits(plan: Plan): string {
  const edits = [...editsOf(plan)];
  const lines = edits.flatMap((edit) => formatEdit(plan.listing, edit));
  return joinLines([...lines, `${plural(edits.length, "edit")}; nothing was written.`]);
}

/** A line for each thing that a kernel lacks, then the verdict. */
export function formatCheck(file: string, kernels: readonly KernelReview[]): string {
  const short = kernels.filter(({ shortfalls }) => shortfalls.length > 0);
  const lines = short.flatMap(({ name, line, shortfalls }) =>
    shortfalls.map(({ resource, asks, needs }) =>
      `${formatPlace({ file, line })}: ${printable(name)}: ${resource}: ` +
      `asks for ${asks ?? "an amount that cannot be evaluated"}, needs ${needs}`
    )
  );
  const all = plural(kernels.length, "kernel");
  return joinLines([...lines, short.length ? `Too little in ${short.length} of ${all}.` : `Enough in ${all}.`]);
}

function spillsOf(records: readonly FunctionRecord[]): { function: string; vgprs: number; sgprs: number }[] {
  const spilling = records.filter((record) => record.vgpr_spill_count + record.sgpr_spill_count > 0);
  // A function may be there twice, as a record and as assembly.
  const byContent = new Map(spilling.map((record) => [JSON.stringify(record), record]));
  return [...byContent.values()].map((record) => ({
    function: record.name,
    vgprs: record.vgpr_spill_count,
    sgprs: record.sgpr_spill_count,
  }));
}

function leafNote({ skipped, callsNothing }: KernelReview): string {
  if (skipped) return "calls nothing: left as it is";
  return callsNothing ? "calls nothing: see --skip-leaves" : "";
}

function kernelRow(kernel: KernelReview): string[] {
  const { name, before, after } = kernel;
  const changes = (["vgprs", "agprs", "sgprs", "scratchBytes", "waves"] as const).map((key) =>
    before[key] === after[key] ? `${after[key] ?? "?"}` : `${before[key] ?? "?"} -> ${after[key]}`
  );
  const { vgprs = 0, sgprs = 0 } = after.toGainWave ?? {};
  const fewer = [vgprs && plural(vgprs, "VGPR"), sgprs && plural(sgprs, "SGPR")].filter(Boolean).join(" and ");
  return [name, ...changes, fewer ? `${fewer} fewer` : "-", leafNote(kernel)];
}

function calleeLines(records: readonly FunctionRecord[]): string[] {
  const maxima = Object.entries(maximaOf(records))
    .map(([key, { value, functions }]) => [key, `${value}`, listSome(functions, 5)]);
  const spills = spillsOf(records).map((spill) => [spill.function, `${spill.vgprs}`, `${spill.sgprs}`]);
  const maximaTable = formatTable([{ title: "callees' maximum" }, right("value"), { title: "set by" }], maxima);
  const spillLines = spills.length === 0
    ? ["No function spills."]
    : formatTable([{ title: "function that spills" }, right("VGPRs"), right("SGPRs")], spills);
  return ["", ...maximaTable, "", ...spillLines];
}

export function formatReport({ records }: Prepared, kernels: readonly KernelReview[]): string {
  const figures = ["VGPRs", "AGPRs", "SGPRs", "scratch", "waves"].map(right);
  const columns = [{ title: "kernel" }, ...figures, { title: "to gain a wave" }, { title: "" }];
  return joinLines([...formatTable(columns, kernels.map(kernelRow)), ...records ? calleeLines(records) : []]);
}

/** The report for other programs, as docs/patch_dispatcher.md describes it. */
export function formatReportJson({ plan, records, warnings }: Prepared, kernels: readonly KernelReview[]): string {
  const document = {
    format: "wavekit-patch-report",
    version: 1,
    processor: plan.processor.name,
    callees: plan.callees,
    kernels,
    maxima: records ? maximaOf(records) : null,
    spills: records ? spillsOf(records) : null,
    warnings,
  };
  return JSON.stringify(document, null, 2) + "\n";
}
