import { distinct } from "../../core/collections.ts";
import { VERSION } from "../../core/version.ts";
import type { Block, Group } from "../blocks.ts";
import type { Chart } from "../charts/chart.ts";
import { PALETTE } from "../charts/style.ts";
import type { Content } from "../findings.ts";
import { element, escapeMarkup } from "../markup.ts";
import { blocksHtml, textElement } from "./blocks.ts";
import sharedStyle from "./style.css" with { type: "text" };

// Whatever a label holds, the page can reach nothing outside itself.
const POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

function paletteCss(): string {
  const variables = (ground: number): string =>
    `:root{${Object.entries(PALETTE).map(([name, pair]) => `--${name}:${pair[ground]}`).join(";")}}`;
  return `${variables(0)}\n@media screen and (prefers-color-scheme:dark){${variables(1)}}\n`;
}

function withNested(blocks: readonly Block[]): Block[] {
  return blocks.flatMap((block) => "blocks" in block ? [block, ...withNested(block.blocks)] : block);
}

function linkHtml({ id, link }: Group): string {
  return link === undefined ? "" : element("a", { href: `#${id}` }, escapeMarkup(link));
}

/** One page that needs no other file. */
export async function formatHtml({ title, blocks: blocksFor }: Content): Promise<string> {
  const blocks = blocksFor("page");
  const all = withNested(blocks);
  const links = all.filter((block) => block.kind === "group").map(linkHtml);
  const charts: Chart[] = [];
  const body = [
    element("header", {}, textElement("h1", title) + element("nav", {}, links.join(""))),
    blocksHtml(blocks, charts),
    textElement("footer", `wavekit ${VERSION}`),
  ];
  const markups = all.filter((block) => block.kind === "markup");
  const style = distinct(markups.map((markup) => markup.style)).join("");
  const scripts = await Promise.all(markups.flatMap((markup) => markup.scripts?.(charts) ?? []));
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<link rel="icon" href="data:,">
${textElement("title", title)}
<style>${paletteCss()}${sharedStyle}${style}</style>
</head>
<body>
<main>${body.join("\n")}</main>
${scripts.join("\n")}
</body>
</html>
`;
}
