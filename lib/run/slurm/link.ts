import { statOf } from "../../system/files.ts";
import type { Output } from "../output.ts";

/** While a run has jobs out, each of its outputs has this file. It leads to the run's folder in the first output. */
export function linkPath({ prefix }: Output): string {
  return `${prefix}slurm/link.json`;
}

export function hasLink(output: Output): boolean {
  return statOf(linkPath(output)) !== undefined;
}
