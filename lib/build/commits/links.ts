// The links that a commit has into the user's checkout.
import { join, relative } from "node:path";
import { placeLink } from "../tree.ts";
import { locate } from "../view/view.ts";

/** Makes the links in a folder of the tree that lead into the checkout lead to the same place in the tree. */
export function turnLinks(folder: string, { live, tree }: { live: string; tree: string }): string[] {
  const targets: string[] = [];
  for (const entry of Deno.readDirSync(folder)) {
    const path = join(folder, entry.name);
    if (entry.isDirectory && entry.name !== ".git") targets.push(...turnLinks(path, { live, tree }));
    if (!entry.isSymlink) continue;
    const target = Deno.readLinkSync(path);
    const asInCheckout = join(live, relative(tree, folder), target);
    const inside = locate(live, target.startsWith("/") ? target : asInCheckout);
    if (inside === undefined) {
      // A relative link that leaves the checkout must still find its way.
      if (!target.startsWith("/")) placeLink(asInCheckout, path);
      continue;
    }
    const turned = relative(folder, join(tree, inside)) || ".";
    if (turned !== join(target)) placeLink(turned, path);
    targets.push(inside);
  }
  return targets;
}
