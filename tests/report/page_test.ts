import assert from "node:assert/strict";
import { join } from "node:path";
import { PALETTE } from "../../lib/report/charts/style.ts";
import { test, writeFiles } from "../support/harness.ts";
import { withBrowser } from "./browser.ts";
import { caseOf, HOSTILE, hostileResults, noiseSet, reportAs, resultsOf, setOf } from "./samples.ts";

const column = (page, index) => page.locator(`#cases tr[data-id] > td:nth-child(${index})`).allTextContents();

async function drawEveryChart(page) {
  const places = await page.locator("[data-chart]").all();
  for (const place of places) {
    await place.scrollIntoViewIfNeeded();
    await place.locator("svg text").first().waitFor();
  }
  return places;
}

/** The legend has the same marker, higher up. */
async function hoverSlowerCase(chart) {
  await chart.scrollIntoViewIfNeeded();
  const markers = await chart.locator(`path[fill="${PALETTE.red[0]}"]`).all();
  const boxes = await Promise.all(markers.map((marker) => marker.boundingBox()));
  const { x, y, width, height } = boxes.sort((a, b) => b.y - a.y)[0];
  await chart.page().mouse.move(x + width / 2, y + height / 3);
}

async function readsAndExplores(page) {
  assert.match(
    await page.locator(".banner").innerText(),
    /^▼ Slower\n\nnew is slower than old in 1 of 24 cases\. The worst case, 65536 b100 .*, is 1\d\.\d% slower\.$/,
  );
  const [, single, ...others] = await drawEveryChart(page);
  assert.equal(others.length, 1);
  await hoverSlowerCase(single);
  await single.getByText("65536 b100 single c2c forward op").waitFor();
  assert.equal(await page.locator("#tag-0 tr[data-id]").count(), 12);

  const byElements = page.locator("#cases th", { hasText: "Elements" });
  const elements = async () => (await column(page, 3)).map((text) => Number(text.replaceAll(",", "")));
  const ascending = (await elements()).sort((a, b) => a - b);
  assert.notDeepEqual(await elements(), ascending);
  await byElements.click();
  assert.deepEqual(await elements(), ascending);
  await byElements.click();
  assert.deepEqual(await elements(), ascending.reverse());

  await page.fill("#filter", "DOUBLE 8191");
  assert.deepEqual(await column(page, 2), ["8191 b500 double c2c forward op"]);
  await page.fill("#filter", "");
  await page.selectOption("#verdict", "slower");
  assert.deepEqual(await column(page, 2), ["65536 b100 single c2c forward op"]);

  await page.locator("#cases tr[data-id]").press("Enter");
  await page.locator(".detail .plot svg").waitFor();
  const rounds = await page.locator(".detail tbody tr td.wide").allTextContents();
  assert.equal(rounds.length, 20);
  const samples = noiseSet("old", 0).cases[5].observations[0].samples;
  assert.equal(rounds[0], samples.map((time) => Math.round(time * 1e5) / 100).join(" "));
  await page.locator("#cases tr[data-id]").click();
  assert.equal(await page.locator(".detail").count(), 0);
}

async function fitsNarrowAndDark(page) {
  const [, chart] = await drawEveryChart(page);
  assert.ok(await chart.locator(`path[fill="${PALETTE.red[1]}"]`).count() > 0);
  assert.equal(await page.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(20, 24, 31)");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 380);
}

async function keepsTextText(page) {
  const [, chart] = await drawEveryChart(page);
  await hoverSlowerCase(chart);
  await chart.locator("b").waitFor();
  await page.locator("#cases tr[data-id]").first().click();
  await page.locator(".detail .plot svg").waitFor();
  assert.equal(await page.title(), `Performance report: a ${HOSTILE}, b ${HOSTILE}`);
  assert.ok((await page.locator(".detail code").textContent()).startsWith(`name ${HOSTILE}`));
  assert.ok(!(await page.locator("b").allTextContents()).includes("x"));
}

async function showsFewRowsOfMany(page) {
  assert.equal((await column(page, 2)).length, 25);
  await page.locator("#cases .more button").click();
  assert.equal((await column(page, 2)).length, 225);
  await page.fill("#filter", "case-1999");
  assert.deepEqual(await column(page, 2), ["case-1999"]);
}

test("in Chromium the page draws, sorts, filters and opens cases, with no error and no request", async (folder) => {
  const many = (label) => setOf(label, Array.from({ length: 2000 }, (_, i) => caseOf(`case-${i}`, 1)));
  const real = resultsOf(noiseSet("old", 0), noiseSet("new", 1, (index) => index === 5 ? 1.12 : 1));
  await withBrowser(async (open) => {
    for (
      const [check, results, options] of [
        [readsAndExplores, real],
        [fitsNarrowAndDark, real, { colorScheme: "dark", viewport: { width: 380, height: 800 } }],
        [keepsTextText, hostileResults()],
        [showsFewRowsOfMany, resultsOf(many("a"), many("b"))],
      ]
    ) {
      writeFiles(folder, { "report.html": await reportAs("html", results) });
      const { page, faults } = await open(join(folder, "report.html"), options);
      await check(page);
      assert.deepEqual(faults, [], check.name);
      await page.close();
    }
  });
}, { needs: ["chromium"] });
