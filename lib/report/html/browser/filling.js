// Charts and the tags' tables are made as they come near the screen.
import { draw } from "./charts.js";
import { data, rowOf } from "./data.js";
import { CaseTable } from "./table.js";

const NEAR_PIXELS = 600;
const waiting = new Set(document.querySelectorAll("[data-chart], [data-section]"));

/** @param {Element} place */
function fill(place) {
  if (!(place instanceof HTMLElement) || !waiting.delete(place)) return;
  const { chart, section } = place.dataset;
  if (chart !== undefined) draw(place, data.charts[Number(chart)]);
  else new CaseTable(place, data.sections[Number(section)].map(rowOf));
}

/** @param {Element} place */
function isNear(place) {
  const { top, bottom } = place.getBoundingClientRect();
  return bottom >= -NEAR_PIXELS && top <= innerHeight + NEAR_PIXELS;
}

/** Scrolls to `target`. What is near it is filled first, since that would push it away afterwards. @param {Element} target */
export function scrollToPart(target) {
  for (;;) {
    target.scrollIntoView();
    const next = [...waiting].findLast(isNear);
    if (!next) return;
    fill(next);
  }
}

export function fillWhenNear() {
  const nearing = new IntersectionObserver(
    (changes) => changes.forEach(({ isIntersecting, target }) => isIntersecting && fill(target)),
    { rootMargin: `${NEAR_PIXELS}px 0px` },
  );
  waiting.forEach((place) => nearing.observe(place));
  addEventListener("beforeprint", () => waiting.forEach(fill));
}
