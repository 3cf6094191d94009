// A line that goes up and down more often than there are pixels for is only a block of ink. Such a
// chart is drawn by spans of time instead: each span's mean as a line, in a shade of its range.
import { formatNumber } from '../numbers';
import type { ChartBlock, Numbers, Series } from './document';
import { timeSteps } from './time_axis';

const PIXELS_A_SPAN = 5;
/** A line is a block once it has crossed the chart's height this often for each pixel of width. */
const MOST_CROSSINGS_A_PIXEL = 0.1;
const UNITS: [string, number][] = [['week', 604800], ['day', 86400], ['hour', 3600], ['minute', 60], ['second', 1]];

const known = (values: Numbers | null): number[] => (values ?? []).filter((value): value is number => value !== null);
const least = (values: number[]): number => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), -Infinity);
const mean = (values: number[]): number => values.reduce((a, b) => a + b, 0) / values.length;

const isLine = ({ style }: Series): boolean => style === 'line' || style === 'steps';
const placesOf = ({ x, y }: Series): number[] => (y ?? []).map((_, index) => x?.[index] ?? index);

function isBlock(series: Series, height: number, pixels: number): boolean {
  const values = known(series.y);
  const travel = values.reduce((sum, value, index) => sum + Math.abs(value - (values[index - 1] ?? value)), 0);
  return isLine(series) && values.length > pixels / 2 && travel > height * pixels * MOST_CROSSINGS_A_PIXEL;
}

/** Whole hours, days or weeks where it can be, so that a daily tide makes no pattern of its own. */
function spanFor(chart: ChartBlock, pixels: number): number {
  const places = chart.series.flatMap(placesOf);
  const shortest = ((most(places) - least(places)) * PIXELS_A_SPAN) / pixels;
  if (chart.x.scale !== 'time') return Number(shortest.toPrecision(1));
  const [, week] = UNITS[0];
  return timeSteps.find((step) => step >= shortest) ?? Math.ceil(shortest / week) * week;
}

function describeSpan(chart: ChartBlock, span: number): string {
  const unit = chart.x.scale === 'time' && UNITS.find(([, seconds]) => span % seconds === 0);
  if (!unit) return `${formatNumber(span)} along the axis`;
  return span === unit[1] ? unit[0] : `${span / unit[1]} ${unit[0]}s`;
}

function condenseSeries(series: Series, span: number): Series[] {
  const places = placesOf(series);
  const spans = new Map<number, number[]>();
  places.forEach((place, index) => {
    const key = Math.floor((place - places[0]) / span);
    if (!spans.get(key)?.push(index)) spans.set(key, [index]);
  });
  const over = (values: Numbers | null, sumUp: (values: number[]) => number): Numbers =>
    [...spans.values()].map((indices) => {
      const found = known(indices.map((index) => values?.[index] ?? null));
      return found.length > 0 ? sumUp(found) : null;
    });
  const means = { ...series, x: over(places, mean), y: over(series.y, mean) };
  if (series.style === 'band') return [{ ...means, high: over(series.high, mean) }];
  if (!isLine(series)) return [series];
  return [
    { ...means, style: 'line' },
    { ...means, style: 'band', y: over(series.y, least), high: over(series.y, most) },
  ];
}

/** The chart as it is, if it can be read at this width. */
export function condense(chart: ChartBlock, pixels: number): ChartBlock {
  const values = chart.series.flatMap(({ y }) => known(y));
  const height = most(values) - least(values);
  if (chart.stacked || !chart.series.some((series) => isBlock(series, height, pixels))) return chart;
  const span = spanFor(chart, pixels);
  const note = `A line is the mean of each ${describeSpan(chart, span)}, and its shade the range.`;
  return {
    ...chart,
    caption: `${chart.caption} ${note}`.trim(),
    series: chart.series.flatMap((series) => condenseSeries(series, span)),
  };
}
