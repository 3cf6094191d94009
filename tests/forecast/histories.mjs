// Made-up histories of player counts, and of positions.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../support/program.mjs';

export const folder = scratchFolder();
let files = 0;

export function save(text, name = `${files++}.csv`) {
  writeFileSync(join(folder, name), text);
  return join(folder, name);
}

/** From -0.5 to 0.5, and the same for the same number. */
const noise = (number) => Math.abs((Math.sin(number * 12.9898) * 43758.5453) % 1) - 0.5;

export const start = Date.UTC(2024, 2, 4) / 1000;

/** A daily wave with an evening rush and busier weekends. */
export function tide(seconds) {
  const hours = (seconds - start) / 3600;
  const day = 3000 - 1500 * Math.cos((hours * Math.PI) / 12) + 1500 * Math.exp(-(((hours % 24) - 20) ** 2) / 2);
  return day * (1 + 0.15 * Math.sin((hours * Math.PI) / 84));
}

/** A table of `tide` with 1% of noise. */
export function tideTable(count, step) {
  const rows = Array.from({ length: count }, (_, index) => {
    const time = start + index * step;
    return `${time},${Math.round(tide(time) * (1 + 0.02 * noise(index)))}\n`;
  });
  return `time,players\n${rows.join('')}`;
}

/** Sixty walkers, each on its own ellipse, seen once a second. */
export function walkersTable(seconds) {
  let text = 'Time;ID;X;Y\n';
  for (let time = 0; time < seconds; time++) {
    for (let id = 1; id <= 60; id++) {
      const angle = 7 * noise(id) + 0.1 * time * noise(id + 100);
      const [x, y] = [Math.cos(angle) * (60 + 70 * noise(id + 200)), Math.sin(angle) * (60 + 70 * noise(id + 300))];
      text += `${time};walker ${id};${x.toFixed(2)};${y.toFixed(2)}\n`;
    }
  }
  return text;
}
