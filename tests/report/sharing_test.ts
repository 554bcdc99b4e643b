// The page as one shares it with others: its addresses, the keyboard, a phone, and a browser without scripts.
import assert from "node:assert/strict";
import { join } from "node:path";
import { PALETTE } from "../../lib/report/charts/style.ts";
import { fixture, runScript, test, writeFiles } from "../support/harness.ts";
import { withBrowser } from "./browser.ts";
import {
  caseOf,
  convSet,
  failedCase,
  failingOnce,
  mixedSet,
  reportAs,
  resultsOf,
  setOf,
  timedCase,
} from "./samples.ts";

const PHONE = { viewport: { width: 390, height: 800 } };
const ODD_NAME = "a&b=c #1 100% +漢";

/** 300 cases in 30 tags, of which every tenth is slower and one fails. Two tags share a name. */
function manyCases() {
  const side = (label, factor) =>
    setOf(label, [
      ...Array.from({ length: 297 }, (_, i) =>
        caseOf(`case-${i}`, (1 + i) * (i % 10 === 0 ? factor : 1), { group: `tag${i % 30}` })),
      ...["tag0", "tag1"].map((group) =>
        caseOf(ODD_NAME, 5, { group })
      ),
      factor === 1 ? caseOf("breaks", 1, { group: "tag0" }) : failedCase("breaks", "signal 11", { group: "tag0" }),
    ], { specs: "host: node" });
  return resultsOf(side("old", 1), side("new", 1.5));
}

function threeSets() {
  const flaky = mixedSet("gemm without prefetch", 1.2);
  flaky.cases[0] = failingOnce(flaky.cases[0], 3);
  return resultsOf(mixedSet("main", 1), flaky, mixedSet("results/nightly-2026-12-25/", 0.9));
}

const names = (page) => page.$$eval("#cases tr[data-id]", (rows) => rows.map((row) => row.cells[1].firstChild.data));
const opened = (page) =>
  page.$$eval("#cases tr[aria-expanded=true]", (rows) => rows.map((row) => row.cells[1].firstChild.data));
const focusedText = (page) => page.evaluate("document.activeElement.innerText");
const header = (page, title) => page.locator("#cases th button", { hasText: title });
const isOnScreen = (locator) =>
  locator.evaluate((node) => {
    const { top, bottom, left, right, width } = node.getBoundingClientRect();
    return width > 0 && top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth;
  });

async function clickMiddle(locator) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await locator.page().mouse.click(x + width / 2, y + height / 2);
}

/** Waits until the page has dealt with the step, which it hears of before this listener does. */
const goBack = (page) =>
  page.evaluate(() =>
    new Promise((resolve) => {
      addEventListener("popstate", () => resolve(), { once: true });
      history.back();
    })
  );

async function copiesAnAddressThatOpensItsCase(page) {
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await page.fill("#filter", "#1 tag1");
  await page.locator("#cases tr[data-id]").click();
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.getByText("Copied.").waitFor();
  const address = await page.evaluate("navigator.clipboard.readText()");
  await page.goto("about:blank");
  await page.goto(address);
  assert.deepEqual(await opened(page), [ODD_NAME]);
  assert.match(await page.locator(".detail").innerText(), /tag1/);
  assert.ok(await isOnScreen(page.locator("#cases tr[aria-expanded=true]")));

  await page.evaluate("navigator.clipboard.writeText = () => Promise.reject()");
  await page.getByRole("button", { name: "Copy link" }).click();
  await page.getByText("Copy this:").waitFor();
  assert.equal(await page.evaluate("String(getSelection())"), address);

  await page.evaluate("location.hash = 'case=gone'");
  await page.getByText('This page has no case "gone".').waitFor();
}

async function backRestoresFilters(page) {
  await page.locator("#filter").pressSequentially("case-1");
  await page.selectOption("#verdict", "slower");
  const slower = await names(page);
  assert.equal(slower.length, 11);
  await page.getByRole("link", { name: "breaks" }).click();
  assert.deepEqual(await opened(page), ["breaks"]);
  assert.equal(await page.inputValue("#filter"), "");
  await goBack(page);
  assert.deepEqual(await names(page), slower);
  await page.reload();
  assert.deepEqual([await page.inputValue("#filter"), await names(page)], ["case-1", slower]);
  await goBack(page);
  assert.deepEqual([await page.inputValue("#filter"), await page.inputValue("#verdict")], ["case-1", ""]);
  await goBack(page);
  assert.equal(await page.inputValue("#filter"), "");
  assert.equal((await names(page)).length, 25);
}

async function keepsOpenedRowsAndTheKeyboardsPlace(page) {
  const row = page.locator("#cases tr[data-id]", { hasText: "breaks" });
  await row.focus();
  const scrolled = await page.evaluate("scrollY");
  await page.keyboard.press("Space");
  await page.locator(".detail .plot svg").waitFor();
  assert.equal(await page.evaluate("scrollY"), scrolled);
  await header(page, "Case").press("Enter");
  await page.keyboard.press("Enter");
  assert.equal(await focusedText(page), "Case");
  assert.equal((await names(page))[0], "case-296");
  assert.deepEqual(await opened(page), ["breaks"]);
  await page.locator("#cases .more button").press("Enter");
  assert.match(await focusedText(page), /case-271\b/);
  assert.equal(await page.locator("#cases tr[aria-expanded=true] + .detail .plot svg").count(), 1);
}

async function landsOnMachines(page) {
  await page.getByRole("link", { name: "Machines" }).click();
  await page.evaluate("new Promise((done) => setTimeout(() => requestAnimationFrame(() => done()), 300))");
  assert.ok(await isOnScreen(page.getByRole("heading", { name: "Machines" })));
  assert.equal(new URL(page.url()).hash, "#machines");
}

async function listsBadCasesWithoutScripts(page) {
  const text = await page.locator("noscript table").innerText();
  for (let i = 0; i < 297; i += 10) assert.match(text, new RegExp(`slower\\s+case-${i}\\s`));
  assert.match(text, /now fails\s+breaks\s+failed in new \(crash: signal 11\)/);
  assert.equal(await page.locator("figure:visible, input:visible, h3:text('Histogram'):visible").count(), 0);
}

async function leadsWithIntervalsThatLeadToCases(page) {
  const chart = page.locator("[data-chart]").first();
  assert.equal(await chart.getAttribute("aria-label"), "Chart: speedups");
  assert.equal(await page.getByText("Histogram").count(), 0);
  await clickMiddle(chart.locator(`path[fill="${PALETTE.red[0]}"]`));
  await page.locator(".detail").waitFor();
  assert.equal(new URL(page.url()).hash, "#case=copy&run=gemm+without+prefetch");
  assert.match(await focusedText(page), /slower/);
  await clickMiddle(chart.locator("svg text", { hasText: "12-25/: softmax" }));
  await page.waitForURL(/case=softmax&run=results/);
  assert.deepEqual(await opened(page), ["copy", "softmax"]);
}

async function showsEveryCandidateAndFailedRound(page) {
  await page.fill("#filter", "softmax");
  assert.equal(await page.locator("#cases .more span").innerText(), "1 of 3 cases match.");
  assert.ok((await page.locator("#verdict option").allTextContents()).includes("same (1)"));
  await page.fill("#filter", "");
  await page.locator("#cases tr[data-id]", { hasText: /faster.*gemm/ }).click();
  await page.locator(".detail .plot svg").waitFor();
  const sides = await page.locator(".detail li").allTextContents();
  assert.match(sides.join("\n"), /^main\ngemm without prefetch: now fails.*\nresults\/nightly-2026-12-25\/: .* faster/);
  assert.match(
    await page.locator(".detail tr.red").innerText(),
    /without prefetch\s+4\s+× failed \(crash: signal 11\)/,
  );
  assert.equal(await page.locator(`.detail .plot path[fill="${PALETTE.red[0]}"]`).count(), 1);
  await header(page, "New").click();
  assert.deepEqual(await names(page), ["softmax", "softmax", "gemm", "gemm", "copy", "copy"]);
}

async function sortsFiguresOnAPhone(page) {
  await page.locator("#cases thead").evaluate((node) => node.scrollIntoView());
  for (const title of ["main", "gemm without prefetch", "Speedup"]) {
    assert.ok(await isOnScreen(header(page, title)), title);
  }
  const figures = await page.locator("#cases tr[data-id] td.right:visible").all();
  assert.equal(figures.length, 3 * 3);
  for (const figure of figures) assert.ok(await isOnScreen(figure));
  await header(page, "Speedup").click();
  await header(page, "Speedup").click();
  assert.equal((await names(page))[0], "softmax");
}

/** No table scrolls sideways, and every legend ends above its chart. */
async function fitsManyLongLabels(page) {
  for (const width of [1200, 950, 780, 390]) {
    await page.setViewportSize({ width, height: 800 });
    const faults = await page.evaluate(() =>
      [
        ...[...document.querySelectorAll(".scroll")].filter((box) => box.scrollWidth > box.clientWidth + 1),
        ...[...document.querySelectorAll(".legend")].filter((legend) =>
          legend.lastChild.getBoundingClientRect().bottom > legend.nextSibling.getBoundingClientRect().top + 1
        ),
      ].map((node) => node.innerText.slice(0, 80))
    );
    assert.deepEqual(faults, [], `at ${width} px`);
  }
  const legend = await page.locator(".legend").last().locator("span").allTextContents();
  assert.equal(legend.filter((name) => /nightly-2026-12-\d\d/.test(name)).length, 14);
}

async function namesTheLargestOpenChanges(page) {
  const table = page.locator("h3:text('Largest changes') + .scroll");
  assert.deepEqual(await table.locator("a").allTextContents(), ["c7", "c6", "c5", "c4", "c3"]);
  assert.match(await table.locator("small").first().innerText(), /^no change above \d+%$/);
}

function allInconclusive() {
  const side = (label, times, step) =>
    setOf(label, Array.from({ length: 8 }, (_, i) => timedCase(`c${i}`, times.map((time) => time * (1 + step * i)))));
  return resultsOf(side("old", [1, 1.1, 0.9, 1.05], 0), side("new", [1.1, 0.9, 1.05, 1], 0.01));
}

function fourteenNights() {
  const night = (i) =>
    convSet(`/home/me/results/of/the/cluster/nightly-2026-12-${10 + i}/`, [["fwd a", 1 + i, 1], ["fwd b", 1, 30]]);
  return resultsOf(...Array.from({ length: 14 }, (_, i) => night(i)));
}

test("in Chromium the page can be shared, and read by keyboard, on a phone and without scripts", async (folder) => {
  const pages = {
    many: manyCases(),
    three: threeSets(),
    two: resultsOf(mixedSet("main", 1), mixedSet("gemm without prefetch", 1.2)),
    nights: fourteenNights(),
    open: allInconclusive(),
  };
  for (const [name, results] of Object.entries(pages)) {
    writeFiles(folder, { [name + ".html"]: await reportAs("html", results) });
  }
  await runScript("rocfft_perf", [
    "html",
    "--method",
    "moods",
    folder,
    fixture("fft/golden/ref"),
    fixture("fft/golden/new"),
  ]);
  async function saysThatCompareIsStricter(page) {
    assert.match(await page.locator(".banner + .warning").innerText(), /by sample.* compare is stricter/);
    assert.doesNotMatch(await page.locator("main").innerText(), /95% (interval|confidence)/);
  }
  await withBrowser(async (open) => {
    for (
      const [check, name, options] of [
        [copiesAnAddressThatOpensItsCase, "many"],
        [backRestoresFilters, "many"],
        [keepsOpenedRowsAndTheKeyboardsPlace, "many"],
        [landsOnMachines, "many"],
        [listsBadCasesWithoutScripts, "many", { javaScriptEnabled: false }],
        [leadsWithIntervalsThatLeadToCases, "three"],
        [leadsWithIntervalsThatLeadToCases, "three", PHONE],
        [showsEveryCandidateAndFailedRound, "three"],
        [sortsFiguresOnAPhone, "two", PHONE],
        [fitsManyLongLabels, "nights"],
        [namesTheLargestOpenChanges, "open"],
        [saysThatCompareIsStricter, "figs"],
      ]
    ) {
      const { page, faults } = await open(join(folder, `${name}.html`), options);
      await check(page);
      assert.deepEqual(faults, [], check.name);
      await page.close();
    }
  });
}, { needs: ["chromium"] });
