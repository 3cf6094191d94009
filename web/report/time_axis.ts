// An axis of Unix seconds, with as many labels as its width has room for.
import { formatTime } from './format';

interface BuiltAxis {
  min: number;
  max: number;
  ticks: { value: number }[];
  chart: { width: number };
}

const HOUR = 3600;
const DAY = 24 * HOUR;
const MONTH = 30.4 * DAY;
/** For a date and the space beside it, and for the other axis. */
const LABEL_PIXELS = 88;
const MARGIN_PIXELS = 80;

/** The spans by which people count time. */
export const timeSteps = [
  ...[1, 2, 5, 10, 15, 30].flatMap((count) => [count, count * 60]),
  ...[1, 2, 3, 6, 12].map((hours) => hours * HOUR),
  ...[1, 2, 3, 4, 7, 14].map((days) => days * DAY),
].sort((a, b) => a - b);

function multiples(step: number, from: number, to: number): number[] {
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.floor(to / step) - first + 1) }, (_, index) => (first + index) * step);
}

function firstsOfMonths(leastStep: number, from: number, to: number): number[] {
  const months = [1, 2, 3, 4, 6].find((each) => each * MONTH >= leastStep) ?? 12 * Math.ceil(leastStep / MONTH / 12);
  const firsts = multiples(months, from / MONTH - 12, to / MONTH + 12).map((month) => Date.UTC(1970, month) / 1000);
  return firsts.filter((time) => time >= from && time <= to);
}

function placeTicks(axis: BuiltAxis): void {
  const room = Math.max(2, (axis.chart.width - MARGIN_PIXELS) / LABEL_PIXELS);
  const least = (axis.max - axis.min) / room;
  const step = timeSteps.find((each) => each >= least);
  const times = step ? multiples(step, axis.min, axis.max) : firstsOfMonths(least, axis.min, axis.max);
  axis.ticks = (times.length > 0 ? times : [axis.min]).map((value) => ({ value }));
}

/** The time of day over the date, which is given once for each day. */
function labelOf(time: number, index: number, ticks: BuiltAxis['ticks']): string | string[] {
  const [date, minute] = formatTime(time).split(' ');
  if (ticks.every(({ value }) => value % DAY === 0)) return date;
  const clock = ticks.every(({ value }) => value % 60 === 0) ? minute : new Date(time * 1000).toISOString().slice(11, 19);
  const isSameDay = index > 0 && formatTime(ticks[index - 1].value).startsWith(date);
  return isSameDay ? clock : [clock, date];
}

export const timeAxis = {
  type: 'linear',
  bounds: 'data',
  afterBuildTicks: placeTicks,
  ticks: { callback: labelOf, maxRotation: 0, autoSkip: false },
};
