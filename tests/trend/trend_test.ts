import assert from "node:assert/strict";
import { splitWords } from "../../lib/core/words.ts";
import { formatHtml } from "../../lib/report/html/page.ts";
import { formatMarkdown } from "../../lib/report/markdown.ts";
import { formatTerminal } from "../../lib/report/terminal.ts";
import { blocksOfTrend } from "../../lib/trend/report/blocks.ts";
import { contentOfTrend } from "../../lib/trend/report/content.ts";
import { bisectCommand } from "../../lib/trend/report/wording.ts";
import { withBrowser } from "../report/browser.ts";
import { test, writeFiles } from "../support/harness.ts";
import { commitOf, figuresOf, trendOf } from "./histories.ts";

const formatTrendTerminal = (trend) => formatTerminal(blocksOfTrend(trend, "terminal"), false);
const formatTrendMarkdown = (trend) => formatMarkdown(contentOfTrend(trend).blocks("comment"));

const stepAt = (night, factor, seed = 1) => figuresOf(seed, [night, 1], [20 - night, factor]);
const groupsOf = ({ groups }) =>
  groups.map(({ at, direction, changes }) => [at, direction, ...changes.map(({ series }) => series.name)]);
const holdupsOf = ({ holdups }) => holdups.map(({ cause, series }) => [cause, ...series.map(({ name }) => name)]);
const withCommits = (night) => ({ commit: commitOf(night) });

Deno.test("only a recent slowdown that still stands raises the alarm", () => {
  const overall = (figures, settings) => trendOf({ a: figures }, settings).overall;
  assert.equal(overall(stepAt(15, 1.1)), "slower");
  assert.equal(overall(stepAt(14, 1.1)), "steady");
  assert.equal(overall(stepAt(14, 1.1), { recent: 6 }), "slower");
  assert.equal(overall(stepAt(16, 0.9)), "steady");
  assert.equal(overall(stepAt(19, 1.1)), "no-answer");
  assert.equal(overall(figuresOf(1, [16, 1], [2, 1.1], [2, 1])), "steady");
  assert.equal(overall(figuresOf(1, [16, 1], [3, 1.1], [1, 1])), "slower");
  assert.equal(overall([1, 1]), "no-answer");
});

Deno.test("a drift is an alarm while it goes on, and an old step is no drift", () => {
  const nights = (factorOf) => figuresOf(3, ...Array.from({ length: 45 }, (_, night) => [1, factorOf(night)]));
  const alarmNights = (figures, options) =>
    [...figures.keys()].filter((last) =>
      last >= 4 && trendOf({ a: figures.slice(0, last + 1) }, options).overall === "slower"
    );
  const from = (first, end) => Array.from({ length: end - first }, (_, index) => first + index);
  assert.deepEqual(alarmNights(nights((night) => 1.005 ** night)).slice(-36), from(9, 45));
  const rate = { result: () => ({ unit: "GB/s", higherIsBetter: true }) };
  assert.deepEqual(alarmNights(nights((night) => 0.995 ** night), rate).slice(-36), from(9, 45));
  assert.deepEqual(alarmNights(nights((night) => 0.995 ** night)), []);
  const last = alarmNights(nights((night) => 1.005 ** Math.min(night, 20))).at(-1);
  assert.ok(last >= 20 && last < 27, `the last alarm is at ${last}`);
  assert.deepEqual(alarmNights(nights((night) => night < 12 ? 1 : 1.05)), from(13, 17));
  const text = formatTrendTerminal(trendOf({ a: nights((night) => 1.005 ** night) }));
  assert.match(text, /^SLOWER: .*1 case drifts slower.* 2\d\.\d% slower +grows since n0/s);
});

Deno.test("a case that vanished lately has no answer, unless that is allowed", () => {
  const overall = (night, settings) => trendOf({ a: stepAt(night, NaN), b: stepAt(0, 1) }, settings).overall;
  assert.deepEqual([overall(15), overall(14), overall(15, { allowMissing: true })], ["no-answer", "steady", "steady"]);
});

Deno.test("a newest set that is much slower has no answer even in high noise, and a slight one passes", () => {
  const noisy = [10, 11, 9, 10.5, 9.5, 13];
  assert.deepEqual(holdupsOf(trendOf({ noisy })), [["slow", "noisy"]]);
  assert.equal(trendOf({ noisy }, { ruleOut: 0.5 }).overall, "steady");
  assert.equal(trendOf({ a: stepAt(19, 1.03) }).overall, "steady");
});

Deno.test("a speed that the case's processes often have is called only once it lasts", () => {
  const overall = (slowNights) => {
    const figures = stepAt(20 - slowNights, 1.1);
    const timesOf = (night) => [figures[night], figures[night], figures[night] * (night < 20 - slowNights ? 1.1 : 1)];
    const result = (night) => ({ observations: timesOf(night).map((time) => ({ samples: [time] })) });
    return trendOf({ a: figures }, { result }).overall;
  };
  assert.deepEqual([1, 2, 3].map(overall), ["steady", "steady", "slower"]);
});

Deno.test("a rate that falls is slower, and a case that changes its unit has no step", () => {
  const rate = { unit: "GB/s", higherIsBetter: true };
  const { alarms: [alarm] } = trendOf({ a: stepAt(17, 0.8) }, { result: () => rate });
  assert.ok(Math.abs(alarm.speedup - 0.8) < 0.01);
  const recast = trendOf({ a: stepAt(17, 900) }, { result: (night) => night >= 17 ? rate : {} });
  assert.deepEqual(recast.groups, []);
  assert.deepEqual(holdupsOf(recast), [["unit", "a"]]);
});

Deno.test("cases that changed together form a group, which takes in one whose night is in doubt", () => {
  const doubtful = figuresOf(4, [9, 1], [1, 1.016], [10, 1.03]);
  assert.deepEqual(groupsOf(trendOf({ doubtful })), [[9, "slower", "doubtful"]]);
  const trend = trendOf({
    a: stepAt(10, 1.1),
    b: stepAt(10, 1.3, 2),
    doubtful,
    c: stepAt(10, 0.5),
    d: stepAt(11, 1.1),
  });
  assert.deepEqual(groupsOf(trend), [[11, "slower", "d"], [10, "faster", "c"], [10, "slower", "b", "a", "doubtful"]]);
});

Deno.test("cases may come and go, and a change in a gap is bisected over the whole gap", () => {
  const trend = trendOf({
    "gap(1)": figuresOf(1, [8, 1], [3, NaN], [9, 1.2]),
    late: figuresOf(2, [12, NaN], [8, 7]),
    gone: figuresOf(3, [9, 1], [1, 5], [10, NaN]),
    lost: figuresOf(4, [19, 1], [1, NaN]),
  }, { set: withCommits });
  assert.deepEqual(groupsOf(trend), [[11, "slower", "gap(1)"]]);
  const [good, bad] = [7, 11].map((night) => commitOf(night).slice(0, 12));
  assert.deepEqual(
    splitWords(bisectCommand(trend.groups[0], trend)),
    ["bisect", good, bad, "--filter", "^(gap\\(1\\))$", "--build", "CMD", "--bench", "CMD"],
  );
  assert.deepEqual(holdupsOf(trend), [["missing", "lost"]]);
});

Deno.test("a step within one commit gets no bisect command", () => {
  const text = formatTrendTerminal(trendOf({ a: stepAt(9, 2) }, { set: () => withCommits(1) }));
  assert.match(text, /The commit did not change/);
  assert.doesNotMatch(text, /bisect/);
});

Deno.test("a case that now fails is named with its first failure, and one that never ran is not", () => {
  const trend = trendOf({ broke: stepAt(17, 0), never: stepAt(0, 0), healed: figuresOf(1, [5, 1], [2, 0], [13, 1]) });
  assert.deepEqual(trend.failing.map(({ series, since }) => [series.name, since]), [["broke", 17]]);
  assert.match(formatTrendTerminal(trend), /^FAILS: n19 fails in 1 of 2 cases.*broke +n17 +crash/s);
});

Deno.test("a step with another GPU model or way of timing is marked, and gives no answer", () => {
  const changes = {
    "GPU model changed from H100 to A100": {
      set: (night) => ({ ...withCommits(night), specs: `device: ${night < 17 ? "H100" : "A100"}` }),
    },
    "timing changed from queued to launch": {
      set: withCommits,
      result: (night) => ({ timing: night < 17 ? "queued" : "launch" }),
    },
  };
  for (const [mark, options] of Object.entries(changes)) {
    const trend = trendOf({ a: stepAt(17, 1.5) }, options);
    const text = formatTrendTerminal(trend);
    assert.equal(trend.overall, "no-answer");
    assert.equal(trendOf({ a: stepAt(17, 1.5) }, { ...options, recent: 2 }).overall, "steady");
    assert.ok(text.includes(`The ${mark} at the same time.`) && !text.includes("bisect"), text);
    assert.equal(trendOf({ a: stepAt(18, 1.5) }, options).overall, "slower", "a night later, it is the code");
  }
});

Deno.test("a step with another driver or card is marked, and still raises the alarm", () => {
  const trend = trendOf({ a: stepAt(17, 1.1) }, {
    set: (night) => ({ specs: `rocm version: ${night < 17 ? 7.1 : 7.2}\nhostname: ci-${night}` }),
    gpu: (night) => night < 17 ? "GPU-a" : "GPU-b",
  });
  assert.deepEqual(trend.alarms[0].setup, [
    { fact: "rocm version", from: "7.1", to: "7.2" },
    { fact: "GPU", from: "GPU-a", to: "GPU-b" },
  ]);
});

Deno.test("a pool of GPUs is no change of the setup, and a new driver is listed even if nothing moved", () => {
  const trend = trendOf({ a: stepAt(17, 1.1) }, {
    gpu: (night) => `GPU-${night % 3}`,
    set: (night) => ({ specs: `driver version: ${night < 6 ? 570 : 580}` }),
  });
  assert.deepEqual(trend.alarms[0].setup, []);
  assert.deepEqual(trend.setupChanges, [{ fact: "driver version", from: "570", to: "580", at: 6 }]);
});

Deno.test("Markdown fits a comment however much changed, with the alarm first", () => {
  const cases = Array.from({ length: 400 }, (_, index) => {
    const night = 2 + index % 77;
    return [`${"é".repeat(200)}${index}`, figuresOf(index, [night, 1], [80 - night, 2])];
  });
  const text = formatTrendMarkdown(trendOf(Object.fromEntries(cases), { set: withCommits }));
  assert.ok(new TextEncoder().encode(text).length < 65_536);
  assert.match(text, /^## SLOWER\n.*?### n78: 5 cases slower\n.*more did not fit/s);
});

const HOSTILE = '</script><img src=x onerror="alert(1)">|@all\n```\x1b[31m\'$(id)';

Deno.test("a case's name stays text in the terminal and in Markdown", () => {
  const trend = trendOf({ [HOSTILE]: stepAt(17, 2) }, { set: withCommits });
  assert.ok(!formatTrendTerminal(trend).includes("\x1b"));
  const [prose, command, end] = formatTrendMarkdown(trend).split(/^```.*\n/m);
  assert.doesNotMatch(prose + end, /<img|@all|[^\\]\|@/);
  assert.equal(splitWords(command).length, 9);
});

test("the page charts every case, changed ones first, and filters them and reads their figures", async (folder) => {
  const cases = { steady: stepAt(0, 3), [HOSTILE]: stepAt(5, 0.5), slowed: [...stepAt(17, 1.1).slice(0, 19), 1.101] };
  const set = (night) => ({ ...withCommits(night), label: night === 5 ? HOSTILE : `n${night}` });
  writeFiles(folder, { "trend.html": await formatHtml(contentOfTrend(trendOf(cases, { set }))) });
  await withBrowser(async (open) => {
    const { page, faults } = await open(`${folder}/trend.html`);
    const titles = await page.locator("figure h3").allTextContents();
    assert.deepEqual(titles.map((title) => title.slice(0, 9)), ["slowed", "</script>", "steady"]);
    assert.equal(await page.locator("figure svg .figures").count(), 3);
    assert.equal(await page.locator("img").count(), 0);

    await page.fill("#filter", "SLOW");
    const chart = page.locator("figure:not([hidden]) svg");
    const { width } = await chart.boundingBox();
    await chart.hover({ position: { x: width - 4, y: 40 } });
    assert.equal(await page.locator("output").first().textContent(), "n19 131313131313: 1.101 ms");
    assert.deepEqual(faults, []);
  });
}, { needs: ["chromium"] });

Deno.test("a change from a count of zero raises the alarm, and has no speedup in any file", () => {
  const result = (night) => ({ unit: "B", observations: [{ samples: [night < 16 ? 0 : 256] }], failures: [] });
  const content = contentOfTrend(trendOf({ spills: Array(20).fill(1) }, { result }));
  const [{ speedup, before, alarm }] = content.json().changes;
  assert.deepEqual([speedup, before, alarm], [null, 0, true]);
  assert.deepEqual(content.rows()[1].slice(3, 5), [undefined, 0]);
});
