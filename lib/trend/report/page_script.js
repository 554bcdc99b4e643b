// Runs in the trend page, which is whole without it. It filters the charts, and names the figure under the pointer.

const charts = /** @type {HTMLElement} */ (document.getElementById("charts"));
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
/** @type {string[]} */
const setNames = JSON.parse(charts.dataset.sets ?? "[]");

filter.addEventListener("input", () => {
  const wanted = filter.value.toLowerCase();
  for (const figure of charts.querySelectorAll("figure")) {
    figure.hidden = !figure.dataset.names?.toLowerCase().includes(wanted);
  }
});

charts.addEventListener("pointermove", ({ target, clientX }) => {
  const chart = target instanceof Element ? target.closest("svg") : null;
  if (!chart?.nextElementSibling) return;
  const box = chart.getBoundingClientRect();
  const left = Number(chart.dataset.left);
  const across = ((clientX - box.left) / box.width - left) / (Number(chart.dataset.right) - left);
  const set = Math.round(Math.min(1, Math.max(0, across)) * (setNames.length - 1));
  const figure = chart.dataset.figures?.split(",")[set] || "no figure";
  chart.nextElementSibling.textContent = `${setNames[set]}: ${figure}`;
});
