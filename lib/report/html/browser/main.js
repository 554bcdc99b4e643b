// Runs in the reader's browser, and keeps the table of all cases and the address in step.
// ../script.ts joins this folder's files into the page. checks.json has the options that check their types.
import { currentView, remember, rowAt } from "./address.js";
import { data } from "./data.js";
import { byId } from "./dom.js";
import { fillWhenNear, scrollToPart } from "./filling.js";
import { followAddress } from "./links.js";
import { filterBy } from "./sorting.js";
import { CaseTable } from "./table.js";

const allCases = new CaseTable(byId("cases"), data.rows, (sort) => remember({ ...tableView(), sort }));
const filterInput = byId("filter");
const verdictInput = byId("verdict");
const lostCase = byId("lost");
/** The letters of one search are one step for Back. */
let isTyping = false;

/** The part of the view that belongs to the table. */
function tableView() {
  return { filter: filterInput.value, verdict: verdictInput.value, sort: currentView().sort };
}

function applyFilters() {
  lostCase.hidden = true;
  allCases.filter(filterBy(filterInput.value, verdictInput.value));
}

/** Shows what the address names. @param {{ scrolls: boolean }} how */
function showView({ scrolls }) {
  const view = currentView();
  const { filter = "", verdict = "" } = view;
  isTyping = false;
  if (filter !== filterInput.value || verdict !== verdictInput.value) {
    filterInput.value = filter;
    verdictInput.value = verdict;
    verdictInput.value ||= "";
    applyFilters();
  }
  allCases.sort(view.sort);
  const row = rowAt(view);
  const line = row && allCases.open(row);
  lostCase.hidden = view.case === undefined || row !== undefined;
  lostCase.textContent = `This page has no case "${view.case}".`;
  const finder = (filter || verdict || !lostCase.hidden) && byId("finder");
  const target = line ?? (view.at ? byId(view.at) : finder);
  if (!scrolls || !target) return;
  scrollToPart(target);
  target.focus({ preventScroll: true });
}

filterInput.oninput = () => {
  applyFilters();
  remember(tableView(), { isNewStep: !isTyping });
  isTyping = true;
};
filterInput.onchange = () => isTyping = false;
verdictInput.oninput = () => {
  applyFilters();
  remember(tableView());
  isTyping = false;
};

fillWhenNear();
followAddress(showView, tableView);
