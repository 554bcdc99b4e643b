// Shows a whole tree at the live project's path. The project itself is then reached through a door.
import { join } from "node:path";
import { makeFolder, statOf } from "../../system/files.ts";
import { realPathOf } from "../../system/peek.ts";
import { placeLink } from "../tree.ts";
import type { View } from "./view.ts";

/** Gives a path that leads to the live project, in a namespace as well as outside. `folder` is the view's. */
export function openDoor(live: string, folder: string): string {
  const door = join(folder, "door", "live");
  for (const name of ["hall/live", "stage"]) makeFolder(join(folder, name));
  if (realPathOf(door) !== live) placeLink(live, door);
  return door;
}

/** The mounts for a view whose door is open. The folders of the project that are `kept` stay its own. */
export function showInPlace(
  { live, tree, folder }: Pick<View, "live" | "tree" | "folder">,
  kept: readonly string[],
): string[][] {
  const bind = (from: string, to: string): string[] => ["mount", "-n", "--rbind", from, to];
  // `door/live` is a link to the project. In a namespace, `hall` covers `door`, and has the project mounted in it.
  const [door, hall, stage] = [join(folder, "door"), join(folder, "hall"), join(folder, "stage")];
  const present = kept.filter((path) => statOf(join(live, path))?.isDirectory);
  for (const path of present) makeFolder(join(tree, path));
  return [
    bind(hall, door),
    bind(live, join(door, "live")),
    bind(tree, stage),
    ...present.map((path) => bind(join(live, path), join(stage, path))),
    bind(stage, live),
  ];
}
