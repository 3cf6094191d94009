// A grid of values as colours: pale to dark, so that marks drawn over it stay readable.
import { element } from '../element';
import { formatNumber } from '../numbers';
import type { Heat } from './document';

const ramp = [[248, 250, 252], [214, 226, 238], [158, 184, 208], [92, 126, 164], [36, 56, 92]];

function rangeOf(heat: Heat): [number, number] {
  if (heat.low !== heat.high) return [heat.low, heat.high];
  const shown = heat.values.filter((value): value is number => value !== null && (!heat.logarithmic || value > 0));
  if (shown.length === 0) return [1, 1];
  return [shown.reduce((a, b) => Math.min(a, b)), shown.reduce((a, b) => Math.max(a, b))];
}

function colourAt(share: number): number[] {
  const along = Math.min(Math.max(share || 0, 0), 1) * (ramp.length - 1);
  const below = Math.min(Math.floor(along), ramp.length - 2);
  return ramp[below].map((channel, index) => channel + (along - below) * (ramp[below + 1][index] - channel));
}

/** One pixel for each value. */
export function heatImage(heat: Heat): HTMLCanvasElement {
  const scaled = heat.logarithmic ? Math.log : (value: number): number => value;
  const [low, high] = rangeOf(heat).map((value) => scaled(value));
  const pixels = new ImageData(heat.columns, heat.rows);
  heat.values.forEach((value, index) => {
    if (value === null) return;
    const rowFromTop = heat.rows - 1 - Math.floor(index / heat.columns);
    const colour = colourAt((scaled(value) - low) / (high - low));
    pixels.data.set([...colour, 255], 4 * (rowFromTop * heat.columns + (index % heat.columns)));
  });
  const image = element('canvas');
  image.width = heat.columns;
  image.height = heat.rows;
  image.getContext('2d')?.putImageData(pixels, 0, 0);
  return image;
}

export function heatKey(heat: Heat): HTMLElement {
  const [low, high] = rangeOf(heat);
  const bar = element('i', 'ramp');
  bar.style.background = `linear-gradient(to right, ${ramp.map((rgb) => `rgb(${rgb.join()})`).join()})`;
  return element('span', '', formatNumber(low), bar, `${formatNumber(high)} ${heat.unit}`);
}
