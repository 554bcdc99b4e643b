// A build that runs `pip install -e .` points the user's own environment at a side's tree, for good.
import { join } from "node:path";
import { distinct } from "../../core/collections.ts";
import type { Invocation } from "../../core/confinement.ts";
import { writeAtomic } from "../../system/files.ts";
import { realPathOf, textOf } from "../../system/peek.ts";
import { editableFiles, findPythons, siteFolders } from "../../system/python_packages.ts";
import { findReach } from "./leaks.ts";
import { liesIn, type View } from "./view.ts";

/** Points such installs at the live project, where the user edits. The view leads each side on to its own code. */
export function returnInstalls(view: View, build: Invocation): void {
  const { live, tree } = view;
  const { cwd } = build;
  // A Makefile may run any pip, and uv goes by the active environment or the project's.
  const environments = [Deno.env.get("VIRTUAL_ENV"), Deno.env.get("CONDA_PREFIX"), join(live, ".venv")];
  const besidePip = build.commands.flat().map((word) => word.replace(/\bpip[\d.]*$/, "python"));
  const named = ["python3", ...besidePip, ...distinct(environments).map((prefix) => join(prefix, "bin", "python"))];
  const sites = findPythons(named, "", build).flatMap((python) => siteFolders(python, cwd));
  const outside = distinct([...sites, ...findReach(view, build).sites].map(realPathOf))
    .filter((site) => !liesIn(tree, site));
  for (const file of outside.flatMap(editableFiles)) {
    const text = textOf(file);
    if (text.includes(tree)) writeAtomic(file, text.replaceAll(tree, () => live));
  }
}
