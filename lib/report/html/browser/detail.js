// What an opened row shows.
import { draw } from "./charts.js";
import { data, sidesOf } from "./data.js";
import { make } from "./dom.js";
import { copyControl } from "./links.js";
import { samplesOption, styleOfSide } from "./samples_chart.js";

/**
 * @typedef {import("./data.js").Row} Row
 * @typedef {import("./data.js").Side} Side
 */

/** A line for each side, which is also the chart's legend. @param {Side[]} sides */
function sideList(sides) {
  const items = sides.map(({ label, verdict }, index) => {
    const marker = make("span", {});
    marker.innerHTML = styleOfSide(index, sides.length).marker;
    return make("li", {}, marker, make("b", {}, label), verdict ? `: ${verdict}` : "");
  });
  return make("ul", {}, ...items);
}

/** @param {string} cell @param {(string | number)[]} texts @param {string} [tone] */
function roundLine(cell, texts, tone) {
  const classes = ["label", "right", "right", tone ? "wide toned" : "wide", "minor"];
  return make("tr", { class: tone }, ...texts.map((text, i) => make(cell, { class: classes[i] }, String(text))));
}

/** A line for each of a side's processes, those that failed too. @param {Side} side */
function linesOfSide({ label, unit, rounds, failures }) {
  const timed = rounds.map(([round, place, median, samples]) => ({
    round,
    line: roundLine("td", [label, round, `${median} ${unit}`, samples.join(" "), place]),
  }));
  const failed = failures.map(([round, status, cause]) => {
    const [sign, tone] = status === "failed" ? ["×", "red"] : ["–", "muted"];
    return {
      round: round ?? Number.MAX_SAFE_INTEGER,
      line: roundLine("td", [label, round ?? "", "", `${sign} ${status} (${cause})`, ""], tone),
    };
  });
  return [...timed, ...failed];
}

/** @param {Side[]} sides */
function roundsTable(sides) {
  const head = make("thead", {}, roundLine("th", ["Side", "Round", "Median", "Samples", ""]));
  const body = make("tbody", {});
  for (const { line } of sides.flatMap(linesOfSide).sort((a, b) => a.round - b.round)) body.append(line);
  return make("div", { class: "scroll" }, make("table", {}, head, body));
}

/** Fills the cell under an opened row. @param {HTMLElement} cell @param {Row} row */
export async function fillDetail(cell, row) {
  const hiddenWhenNarrow = data.columns.map(({ title, class: kind }, i) =>
    kind.includes("minor") && row.cells[i] && `${title}: ${row.cells[i]}`
  );
  const facts = [row.group, ...hiddenWhenNarrow].filter(Boolean).join(" · ");
  cell.append(make("p", {}, make("code", {}, row.whole ?? row.name), ...copyControl(row)), make("small", {}, facts));
  const sides = await sidesOf(row);
  if (!cell.isConnected) return;
  const hasSamples = sides.some(({ rounds }) => rounds.length > 0);
  const plot = make("div", { class: "plot" });
  cell.append(sideList(sides), hasSamples ? plot : "", roundsTable(sides));
  if (hasSamples) draw(plot, { wide: samplesOption(sides) });
}
