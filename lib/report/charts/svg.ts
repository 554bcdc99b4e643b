// @ts-types="npm:echarts@6.1.0"
import * as echarts from "npm:echarts@6.1.0/dist/echarts.esm.min.mjs";
import { safeFileName } from "../../core/text.ts";
import { blocksInOrder, buildReport } from "../document/build.ts";
import type { Results } from "../results.ts";
import { type Chart, colour } from "./style.ts";

/** The width at which charts are drawn for paper, in pixels. */
export const CHART_WIDTH = 720;

function withFormatters(key: string, value: unknown): unknown {
  return key === "formatter" && Array.isArray(value) ? (_: number, index: number): unknown => value[index] : value;
}

export function renderSvg({ option, height }: Chart): string {
  const chart = echarts.init(null, null, { renderer: "svg", ssr: true, width: CHART_WIDTH, height });
  try {
    chart.setOption({ ...JSON.parse(JSON.stringify(option), withFormatters), backgroundColor: colour("paper") });
    // The scales hold every point, so clipping does nothing but take most of the time of a PNG.
    return chart.renderToSVGString().replace(/ clip-path="[^"]*"/g, "");
  } finally {
    chart.dispose();
  }
}

/** Every chart of a report, by a file name of its own. */
export function* svgFiles(results: Results): Generator<[string, string]> {
  const taken = new Set<string>();
  for (const block of blocksInOrder(buildReport(results))) {
    if (block.kind !== "chart") continue;
    const stem = safeFileName(block.name, 200);
    let name = stem;
    for (let n = 2; taken.has(name.toLowerCase()); n++) name = `${stem}-${n}`;
    taken.add(name.toLowerCase());
    yield [`${name}.svg`, renderSvg(block.chart)];
  }
}
