// What a reader must be able to see on the pages of a comparison, a sweep and a trend.
import assert from "node:assert/strict";
import { join } from "node:path";
import { judgeSweep } from "../../lib/experiment/judge_sweep.ts";
import { formatHtml } from "../../lib/report/html/page.ts";
import { contentOfTrend } from "../../lib/trend/report/content.ts";
import { test, writeFiles } from "../support/harness.ts";
import { figuresOf, trendOf } from "../trend/histories.ts";
import { withBrowser } from "./browser.ts";
import { gemmName, SHAPES } from "./kernels.ts";
import { caseOf, everyVerdict, reportAs, resultsOf, setOf, timedCase } from "./samples.ts";

const DESK = { width: 1280, height: 900 };
const PHONE = { width: 390, height: 800 };
const NAMES = SHAPES.map(gemmName);

function kernelsPage() {
  const failure = { status: "failed", cause: "no_time", detail: "it printed nothing", log: "logs/zebra.log" };
  const side = (label, factor, last) =>
    setOf(label, [...NAMES.map((name, i) => caseOf(name, (1 + i) * (i === 2 ? factor : 1), { seed: label })), last]);
  const broken = { name: "copy", observations: [], failures: [failure] };
  return reportAs("html", resultsOf(side("old", 1, caseOf("copy", 1)), side("new", 1.5, broken)));
}

/** Six large gains and one small loss, all lost in noise. */
function noisyPage() {
  const side = (label, times, factors) =>
    setOf(label, factors.map((factor, i) => timedCase(`c${i}`, times.map((time) => time * factor))));
  const before = side("old", [1, 1.1, 0.9, 1.05], Array(7).fill(1));
  return reportAs("html", resultsOf(before, side("new", [1.1, 0.9, 1.05, 1], [...Array(6).fill(0.94), 1.03])));
}

async function sweepPage() {
  const parameters = [{ name: "T", values: ["4", "8", "16", "32", "64", "128"] }, { name: "U", values: ["1", "2"] }];
  const sides = parameters[0].values.flatMap((T) =>
    ["1", "2"].map((U) => ({ name: `T=${T} U=${U}`, values: { T, U } }))
  );
  const sets = sides.map(({ name }, i) =>
    setOf(name, [caseOf(NAMES[0], 20 - i), caseOf(NAMES[1], 10 + Math.abs(i - 9))], { benchmarks: ["./bench {T} {U}"] })
  );
  return formatHtml(await judgeSweep(sets, { compare: {} }, { sweep: { cases: [], parameters }, sides }).content());
}

function trendPage() {
  const steady = Array.from({ length: 30 }, (_, i) => [`steady ${i}`, figuresOf(i, [20, 1])]);
  const cases = {
    ...Object.fromEntries(steady),
    [NAMES[0]]: figuresOf(1, [17, 1], [3, 1.2]),
    [NAMES[1]]: figuresOf(2, [20, 1]).with(8, 7.5),
  };
  return formatHtml(contentOfTrend(trendOf(cases)));
}

const wholeNameShown = (locator) => locator.evaluate((node) => getComputedStyle(node, "::after").content);
const focused = (page, property) => page.evaluate(`document.activeElement.${property}`);
const shownCases = (page) => page.locator("#cases tr[data-id]").count();
const isOnScreen = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom, right } = node.getBoundingClientRect();
    return top >= 0 && bottom <= innerHeight && right <= innerWidth;
  });

async function tellsKernelsApartInBothCharts(page) {
  const charts = await page.locator("[data-chart]").all();
  assert.equal(charts.length, 2);
  for (const chart of charts) {
    await chart.scrollIntoViewIfNeeded();
    for (const shape of SHAPES) await chart.locator("svg text", { hasText: `GemmShape<${shape}>` }).waitFor();
    const { x, y, width, height } = await chart.locator("svg text", { hasText: SHAPES[3] }).boundingBox();
    await page.mouse.move(x + width / 2, y + height / 2);
    assert.equal(await wholeNameShown(chart), `"${NAMES[3]}"`);
  }
  await page.mouse.move(0, 0);
}

async function showsWholeNamesToTheKeyboard(page) {
  await page.getByRole("link", { name: "Cases" }).press("Enter");
  assert.equal(await focused(page, "id"), "cases-title");
  await page.keyboard.press("Tab");
  assert.equal(await focused(page, "id"), "filter");
  await page.locator("#cases tr[data-id]").first().press("Tab");
  assert.equal(await wholeNameShown(page.locator("#cases tr:focus > .wide")), `"${NAMES[2]}"`);
}

async function saysTheWorstAndSearchesNames(page) {
  assert.match(await page.locator(".banner").innerText(), /The worst case, .*<64, 64, 32>.*, is (49|50)\.\d% slower\./);
  assert.match(await page.locator("main").innerText(), /failed in new \(no usable time: it printed nothing/);
  for (const [words, count] of [["zebra", 0], ["%", 0], ["slower", 0], ["threadblock 256", 2], ["", 7]]) {
    await page.fill("#filter", words);
    assert.equal(await shownCases(page), count, words);
  }
}

async function leadsWithSlowdowns(page) {
  assert.match(await page.locator(".banner").innerText(), /The worst case, c6, looks 3\.0% slower, which may be noise/);
  assert.equal(await page.locator("h3:text('Largest changes') + .scroll a").first().innerText(), "c6");
  assert.match(await page.locator("noscript tbody").innerText(), /c6/);
}

async function marksWinnersOnAPhone(page) {
  assert.equal(await page.locator("h1").innerText(), "Sweep of ./bench {T} {U}");
  const winner = page.locator("td.toned").first();
  const figure = page.locator("td.toned + td").first();
  assert.equal(await winner.innerText(), "★ T=128 U=2");
  assert.match(await figure.innerText(), /^(8\.99|9\.00)\d ms$/);
  assert.equal((await winner.boundingBox()).y, (await figure.boundingBox()).y);
  assert.ok(await isOnScreen(figure));
  assert.equal(await page.locator(".heat td", { hasText: "★" }).count(), 2);
  await page.getByText("Best overall is the one to pick").waitFor();
  const name = page.locator("[data-whole]").first();
  await name.tap();
  assert.equal(await wholeNameShown(name), `"${NAMES[0]}"`);
}

async function linksToChartsAndShowsOutliers(page) {
  assert.deepEqual(await page.locator("svg .beyond").allTextContents(), ["↑ 7.500 ms"]);
  await page.fill("#filter", "29 steady");
  assert.equal(await page.locator("figure:visible").count(), 1);
  await page.locator("td a").first().click();
  assert.equal(new URLSearchParams(new URL(page.url()).hash.slice(1)).get("case"), NAMES[0]);
  assert.match(await focused(page, "innerText"), /GemmShape<128, 128, 32>[^]*Copy link/);
  await page.goBack();
  await page.getByText("1 of 32 cases match.").waitFor();
  await page.goto(page.url().replace(/#.*/, "#case=steady+20"));
  await page.reload();
  assert.match(await focused(page, "innerText"), /^steady 20\n/);
  assert.ok(await isOnScreen(page.locator("figure:focus")));
}

/** Runs in the page: each text whose contrast with its ground is under 4.5, by WCAG's formula. */
function faintTexts() {
  const canvas = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const luminanceOf = (...layers) => {
    for (const colour of layers) {
      canvas.fillStyle = colour;
      canvas.fillRect(0, 0, 1, 1);
    }
    const [red, green, blue] = [...canvas.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4
    );
    return 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05;
  };
  const groundsOf = (node) => node ? [...groundsOf(node.parentElement), getComputedStyle(node).backgroundColor] : [];
  const hasText = (node) => [...node.childNodes].some(({ data }) => data?.trim());
  return [...document.querySelectorAll("main *")].filter((node) => node.placeholder || hasText(node)).flatMap(
    (node) => {
      const style = getComputedStyle(node, node.placeholder ? "::placeholder" : null);
      const ink = node instanceof SVGElement ? style.fill : style.color;
      const ratio = luminanceOf(...groundsOf(node), ink) / luminanceOf(...groundsOf(node));
      return Math.max(ratio, 1 / ratio) >= 4.5 ? [] : `${node.placeholder ?? node.textContent}: ${ink}`;
    },
  );
}

async function hasContrastInBothThemes(page) {
  for (const colorScheme of ["dark", "light"]) {
    await page.emulateMedia({ colorScheme });
    // This draws every chart, in the new colours.
    await page.evaluate("dispatchEvent(new Event('beforeprint')), new Promise(requestAnimationFrame)");
    await page.evaluate("new Promise(requestAnimationFrame)");
    assert.deepEqual(await page.evaluate(faintTexts), [], colorScheme);
  }
}

test(
  "in Chromium the pages tell kernels apart, lead with the worst, and can be read in both themes",
  async (folder) => {
    const kernels = await kernelsPage();
    const visits = [
      [kernels, { viewport: DESK }, [
        tellsKernelsApartInBothCharts,
        showsWholeNamesToTheKeyboard,
        saysTheWorstAndSearchesNames,
      ]],
      [kernels, { viewport: PHONE }, [tellsKernelsApartInBothCharts]],
      [await noisyPage(), { viewport: PHONE, javaScriptEnabled: false }, [leadsWithSlowdowns]],
      [await reportAs("html", everyVerdict()), { viewport: DESK }, [hasContrastInBothThemes]],
      [await sweepPage(), { viewport: PHONE, hasTouch: true }, [marksWinnersOnAPhone, hasContrastInBothThemes]],
      [await trendPage(), { viewport: DESK }, [linksToChartsAndShowsOutliers, hasContrastInBothThemes]],
    ];
    await withBrowser(async (open) => {
      for (const [html, options, checks] of visits) {
        writeFiles(folder, { "page.html": html });
        const { page, faults } = await open(join(folder, "page.html"), options);
        for (const check of checks) await check(page);
        assert.deepEqual(faults, []);
        await page.close();
      }
    });
  },
  { needs: ["chromium"] },
);
