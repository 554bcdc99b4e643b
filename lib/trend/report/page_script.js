// Runs in the trend page, which is whole without it. It filters the charts, keeps them in step with the address, and
// names the figure under the pointer.
import { currentView, remember, rowAt } from "../../report/html/browser/address.js";
import { data } from "../../report/html/browser/data.js";
import { byId, make } from "../../report/html/browser/dom.js";
import { copyControl, followAddress } from "../../report/html/browser/links.js";

const charts = byId("charts");
const filter = byId("filter");
const lostCase = byId("lost");
/** One for each of the rows, in their order. */
const figures = [...charts.querySelectorAll("figure")];
/** Stands in the chart that the address names. */
const sharing = make("p", { class: "sharing" });
/** @type {string[]} */
const setNames = JSON.parse(charts.dataset.sets ?? "[]");
/** The letters of one search are one step for Back. */
let isTyping = false;

function applyFilter() {
  const wanted = filter.value.toLowerCase().split(/\s+/);
  data.rows.forEach(({ name, group = "", cells }, i) => {
    const names = `${name} ${cells[0]} ${group}`.toLowerCase();
    figures[i].hidden = !wanted.every((word) => names.includes(word));
  });
  const count = figures.filter(({ hidden }) => !hidden).length;
  byId("matches").textContent = count < figures.length ? `${count} of ${figures.length} cases match.` : "";
  lostCase.hidden = true;
}

/** @param {{ scrolls: boolean }} how */
function showView({ scrolls }) {
  const view = currentView();
  isTyping = false;
  filter.value = view.filter ?? "";
  applyFilter();
  const row = rowAt(view);
  lostCase.hidden = view.case === undefined || row !== undefined;
  lostCase.textContent = `This page has no case "${view.case}".`;
  sharing.remove();
  if (row) {
    sharing.replaceChildren(...copyControl(row));
    figures[row.id].append(sharing);
  }
  const part = view.at || (view.filter || !lostCase.hidden ? "cases" : "");
  const target = row ? figures[row.id] : part && byId(part);
  if (!scrolls || !target) return;
  // The charts around it take their true heights only now, which moves it a little.
  target.scrollIntoView({ block: row ? "center" : "start" });
  target.focus({ preventScroll: true });
}

/** @param {PointerEvent} event */
function readFigure({ target, clientX }) {
  const chart = target instanceof Element ? target.closest("svg") : null;
  if (!chart?.nextElementSibling) return;
  const box = chart.getBoundingClientRect();
  const left = Number(chart.dataset.left);
  const across = ((clientX - box.left) / box.width - left) / (Number(chart.dataset.right) - left);
  const set = Math.round(Math.min(1, Math.max(0, across)) * (setNames.length - 1));
  const figure = chart.dataset.figures?.split(",")[set] || "no figure";
  chart.nextElementSibling.textContent = `${setNames[set]}: ${figure}`;
}

filter.oninput = () => {
  applyFilter();
  remember({ filter: filter.value }, { isNewStep: !isTyping });
  isTyping = true;
};
filter.onchange = () => isTyping = false;
charts.onpointermove = charts.onpointerdown = readFigure;
followAddress(showView, () => ({ filter: filter.value }));
