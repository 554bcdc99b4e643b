import type { Placing, TimedPlacing, TunedCase, Tuning } from "../../compare/tuning.ts";
import { distinct, groupBy } from "../../core/collections.ts";
import { wholeNameOf } from "../../core/kernel_names/case_labels.ts";
import type { Parameter } from "../../core/sweep/parameters.ts";
import { formatValue } from "../../core/units.ts";
import { type Block, heading, paragraphs } from "../blocks.ts";
import { nameHtml, textElement } from "../html/blocks.ts";
import { element } from "../markup.ts";
import { formatRatio } from "../wording.ts";
import { describeStage, WINNER_SIGN } from "./blocks.ts";

/** The colour has faded out at this many times the winner's time. */
const PALEST_COST = 2;
/** More would leave too little contrast for the text on a dark page. */
const STRONGEST_PERCENT = 40;

const MOST_MAPS = 100;
const KEY = "Each cell gives a figure, and its time as a multiple of the winner's. The winner has a star, and " +
  "it and its ties are framed. A combination that was plainly behind may have been timed only once.";

const HEAT_STYLE = `
.winner{margin:0;color:var(--green);font-weight:600}
.heat{width:auto;margin:8px 0 16px;border-collapse:separate;border-spacing:2px}
.heat caption{text-align:left;color:var(--muted);white-space:nowrap}
.heat th,.heat td{width:auto!important;border:0;text-align:center;vertical-align:middle}
.heat td{border-radius:4px;background:color-mix(in srgb,var(--green) var(--heat,0%),var(--panel))}
.heat td small{color:inherit}
.heat .best{outline:2px solid var(--ink);outline-offset:-2px;font-weight:600}
.heat .failed{color:var(--red)}
.heat td:empty{background:none}
`;

function bestOf(placings: readonly Placing[]): TimedPlacing | undefined {
  const timed = placings.filter((placing) => placing.kind === "timed");
  return timed.sort((a, b) => a.rank - b.rank || a.cost - b.cost)[0];
}

/** Shows the best of the sides that fall in one cell. */
function cellHtml(placings: readonly Placing[] = [], { unit, win }: TunedCase): string {
  const best = placings.find((placing): placing is TimedPlacing => placing === win?.winner) ?? bestOf(placings);
  if (!best) {
    const failed = placings.find((placing) => placing.kind === "failed");
    if (!failed) return element("td", {});
    return element("td", { class: "failed", title: describeStage(failed.failure.cause) }, "failed");
  }
  const { side, figure, cost, ratio, rank } = best;
  const nearness = 1 - Math.min(1, Math.max(0, Math.log(cost) / Math.log(PALEST_COST)));
  const style = `--heat:${Math.round(STRONGEST_PERCENT * nearness ** 2)}%`;
  const sign = best === win?.winner ? `${WINNER_SIGN} ` : "";
  const multiple = ratio === undefined ? "" : textElement("small", `${formatRatio(ratio)}×`);
  const content = textElement("span", sign + formatValue(figure, unit)) + multiple;
  return element("td", { class: rank === 1 ? "best" : undefined, style, title: side.name }, content);
}

function tableHtml(caption: string, rows: readonly string[]): string {
  const body = textElement("caption", caption) + rows.map((row) => element("tr", {}, row)).join("\n");
  return element("div", { class: "scroll" }, element("table", { class: "heat" }, body));
}

function headsOf({ name, values }: Parameter): string[] {
  return values.map((value) => textElement("th", `${name}=${value}`));
}

function groupByValue(placings: readonly Placing[] = [], { name }: Parameter): Map<string | undefined, Placing[]> {
  return groupBy(placings, ({ side }) => side.values[name]);
}

function cellsOf(placings: readonly Placing[] | undefined, across: Parameter, item: TunedCase): string {
  const cells = groupByValue(placings, across);
  return across.values.map((value) => cellHtml(cells.get(value), item)).join("");
}

/** A map over the two parameters with the most values, and a row for each other one with its values' best figures. */
function heatMapsHtml(item: TunedCase, parameters: readonly Parameter[]): string {
  const swept = item.placings.filter(({ side }) => !side.isOutsider);
  const widest = [...parameters].sort((a, b) => b.values.length - a.values.length).slice(0, 2);
  const [down, across] = parameters.filter((parameter) => widest.includes(parameter));
  const others = across ? parameters.filter((parameter) => !widest.includes(parameter)) : parameters;
  const strips = others.map((parameter) =>
    tableHtml(`The best for each value of ${parameter.name}`, [
      headsOf(parameter).join(""),
      cellsOf(swept, parameter, item),
    ])
  );
  if (!down || !across) return strips.join("\n");

  const byRow = groupByValue(swept, down);
  const rows = headsOf(down).map((head, i) => head + cellsOf(byRow.get(down.values[i]), across, item));
  const over = others.length > 0 ? `, the best over ${others.map(({ name }) => name).join(", ")}` : "";
  const map = tableHtml(`${down.name} by ${across.name}${over}`, [
    element("th", {}) + headsOf(across).join(""),
    ...rows,
  ]);
  return [map, ...strips].join("\n");
}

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

/** The case and its winner, whose cell a phone may have to scroll to. */
function titleHtml(item: TunedCase): string {
  const title = element("h3", {}, nameHtml(item.label, { whole: wholeNameOf(item) }));
  if (!item.win) return title;
  const { side, figure } = item.win.winner;
  return title + textElement("p", `${WINNER_SIGN} ${side.name}: ${formatValue(figure, item.unit)}`, "winner");
}

/** The maps of each case, for a page. */
export function heatMapBlocks(tuning: Tuning, declared: readonly Parameter[]): Block[] {
  const parameters = parametersOf(tuning, declared);
  if (parameters.length === 0 || tuning.cases.length === 0) return [];
  const rest = tuning.cases.length > MOST_MAPS
    ? ` Only the first ${MOST_MAPS} cases are shown, and --csv has all.`
    : "";
  const maps = tuning.cases.slice(0, MOST_MAPS).flatMap((item): Block[] => [
    { kind: "markup", html: titleHtml(item) + heatMapsHtml(item, parameters), style: HEAT_STYLE },
  ]);
  return [heading("Heat maps"), ...paragraphs([KEY + rest]), ...maps];
}
