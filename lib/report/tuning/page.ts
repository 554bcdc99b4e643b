import type { Tuning } from "../../compare/tuning.ts";
import { distinct } from "../../core/collections.ts";
import type { Parameter } from "../../core/sweep/parameters.ts";
import { VERSION } from "../../core/version.ts";
import type { Block } from "../document/types.ts";
import { blockHtml, textElement } from "../html/blocks.ts";
import { wholePage } from "../html/shell.ts";
import { element } from "../markup.ts";
import { HEAT_STYLE, heatMapsHtml } from "./heat_map.ts";
import { summarise } from "./summary.ts";

const MOST_MAPS = 100;
const KEY = "Each cell gives a figure, and its time as a multiple of the winner's. The winner and its ties are " +
  "framed. A combination that was plainly behind may have been timed only once.";

/** The parameters that take several values, in the order given. */
function parametersOf({ sides }: Tuning, declared: readonly Parameter[]): Parameter[] {
  const swept = sides.filter(({ isOutsider }) => !isOutsider);
  const names = distinct(swept.flatMap(({ values }) => Object.keys(values)));
  return names.map((name) => {
    const used = distinct(swept.map(({ values }) => values[name]));
    const ordered = declared.find((parameter) => parameter.name === name)?.values ?? used;
    return { name, values: ordered.filter((value) => used.includes(value)) };
  }).filter(({ values }) => values.length > 1);
}

export interface PageContext {
  parameters: readonly Parameter[];
  warnings: readonly string[];
  /** The machine's description. */
  specs?: string;
}

/** One page that needs no other file, and no script. */
export function formatTuningHtml(tuning: Tuning, { parameters: declared, warnings, specs }: PageContext): string {
  const { opening, closing } = summarise(tuning);
  const html = (blocks: readonly Block[]): string => blocks.map((block) => blockHtml(block, [])).join("\n");
  const parameters = parametersOf(tuning, declared);
  const mapped = parameters.length > 0 ? tuning.cases.slice(0, MOST_MAPS) : [];
  const rest = tuning.cases.length > MOST_MAPS
    ? ` Only the first ${MOST_MAPS} cases are shown, and --csv has all.`
    : "";
  const machine = specs?.trimEnd().split("\n").map((line) => textElement("span", line)).join("\n");
  const body = [
    element("header", {}, textElement("h1", "Sweep")),
    html(opening.slice(0, 1)),
    html(warnings.map((text) => ({ kind: "warning", text }))),
    html(opening.slice(1)),
    mapped.length > 0 ? textElement("h2", "Heat maps") + textElement("p", KEY + rest) : "",
    ...mapped.map((item) => textElement("h3", item.name) + heatMapsHtml(item, parameters)),
    html(closing),
    machine ? textElement("h2", "Machine") + element("pre", { class: "scroll" }, machine) : "",
    textElement("footer", `wavekit ${VERSION}`),
  ];
  return wholePage({ title: "Sweep", style: HEAT_STYLE, body: body.join("\n"), scripts: "" });
}
