// @ts-types="npm:echarts@6.1.0"
import * as echarts from "npm:echarts@6.1.0/dist/echarts.esm.min.mjs";
import { safeFileName } from "../../core/text.ts";
import { type Block, flatten } from "../blocks.ts";
import { type Chart, CHART_WIDTH, forPaper, heightOnPaper } from "./chart.ts";
import { colour } from "./style.ts";

function withFormatters(key: string, value: unknown): unknown {
  return key === "formatter" && Array.isArray(value) ? (_: number, index: number): unknown => value[index] : value;
}

export function renderSvg(given: Chart): string {
  const height = heightOnPaper(given);
  const chart = echarts.init(null, null, { renderer: "svg", ssr: true, width: CHART_WIDTH, height });
  try {
    const option = JSON.parse(JSON.stringify(forPaper(given)), withFormatters);
    chart.setOption({ ...option, backgroundColor: colour("paper") });
    // The scales hold every point, so clipping does nothing but take most of the time of a PNG.
    return chart.renderToSVGString().replace(/ clip-path="[^"]*"/g, "");
  } finally {
    chart.dispose();
  }
}

/** Every chart of a report, by a file name of its own. */
export function* svgFiles(blocks: readonly Block[]): Generator<[string, string]> {
  const taken = new Set<string>();
  for (const block of flatten(blocks)) {
    if (block.kind !== "chart") continue;
    const stem = safeFileName(block.name, 200);
    let name = stem;
    for (let n = 2; taken.has(name.toLowerCase()); n++) name = `${stem}-${n}`;
    taken.add(name.toLowerCase());
    yield [`${name}.svg`, renderSvg(block.chart)];
  }
}
