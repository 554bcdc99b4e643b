// The chart of an opened case: every sample of every side, by round.
import { data } from "./data.js";

/** @typedef {import("./data.js").Side} Side */

const CROSS = "path://M0 2L2 0L5 3L8 0L10 2L7 5L10 8L8 10L5 7L2 10L0 8L3 5Z";
/** The share of a round's width that its sides fill. */
const FILLED = 0.8;

/** The look of the side at `index`. A set alone looks like a candidate. @param {number} index @param {number} count */
export function styleOfSide(index, count) {
  return data.setStyles[count === 1 ? 1 : index];
}

/**
 * A side's samples stand in the order taken, which shows a warm-up. Its failures stand on a strip under them.
 * @param {Side} side @param {number} index @param {number} count
 */
function seriesOfSide({ label, unit, rounds, failures }, index, count) {
  const width = FILLED / count;
  const start = index * width - FILLED / 2;
  const points = rounds.flatMap(([round, , , samples]) =>
    samples.map((value, i) => {
      const at = round + start + width * (0.1 + 0.8 * (i + 0.5) / samples.length);
      return [at, value, `${label}, round ${round}: ${value} ${unit}`];
    })
  );
  const crosses = failures.flatMap(([round, status, cause]) =>
    round === null ? [] : [[round + start + width / 2, -0.06, `${label}, round ${round}: ${status} (${cause})`]]
  );
  const { symbol, itemStyle } = styleOfSide(index, count);
  const red = { color: data.palette.red[0], opacity: 1 };
  return [
    { type: "scatter", symbol, symbolSize: 6, itemStyle, cursor: "default", data: points },
    { type: "scatter", symbol: CROSS, symbolSize: 10, itemStyle: red, yAxisIndex: 1, clip: false, data: crosses },
  ];
}

/** A side whose unit is not that of the first is left to the table. @param {Side[]} sides */
export function samplesOption(sides) {
  const unit = sides.find(({ rounds }) => rounds.length > 0)?.unit;
  const font = { color: data.palette.muted[0], fontSize: 11 };
  const axis = { axisLabel: font, nameTextStyle: font, splitLine: { lineStyle: { color: data.palette.rule[0] } } };
  const processes = sides.flatMap(({ rounds, failures }) => [...rounds, ...failures]);
  const last = processes.reduce((most, [round]) => Math.max(most, round ?? 1), 1);
  return {
    animation: false,
    grid: { left: 48, right: 8, top: 28, bottom: 56 },
    xAxis: {
      ...axis,
      name: "round",
      nameLocation: "middle",
      nameGap: 38,
      min: 0.5,
      max: last + 0.5,
      minInterval: 1,
      axisLabel: { ...font, margin: 22, showMinLabel: false, showMaxLabel: false },
      axisLine: { onZero: false },
      splitLine: { show: false },
      axisTick: { show: false },
      splitNumber: 10,
    },
    yAxis: [{ ...axis, name: unit, scale: true }, { show: false, min: 0, max: 1 }],
    series: sides.flatMap((side, index) =>
      seriesOfSide(side.unit === unit ? side : { ...side, rounds: [] }, index, sides.length)
    ),
  };
}
