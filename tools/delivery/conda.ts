import { statOf } from "../../lib/system/files.ts";
import { ROOT, step } from "./project.ts";

/** Where a program from conda-forge is kept. */
export function condaPath(name: string, version: string): string {
  return `${ROOT}/.tools/${name}-${version}/bin/${name}`;
}

/** Installs a program from conda-forge into `.tools`, unless it is there, and gives its path. */
export async function condaProgram(name: string, version: string): Promise<string> {
  const path = condaPath(name, version);
  if (statOf(path)) return path;
  const channel = ["--override-channels", "-c", "conda-forge"];
  await step([
    "micromamba",
    "create",
    "-qy",
    "-p",
    `${ROOT}/.tools/${name}-${version}`,
    ...channel,
    `${name}=${version}`,
  ]);
  return path;
}
