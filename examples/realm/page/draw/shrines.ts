// A shrine: a ring of stones around a floating crystal.
import type { Point } from '../realm';
import { glow, INK, oval, type Pen, polygon, stamp, TURN } from './paint';

const STONES = 6;
const crystalGlow = glow('120 255 220');

export function drawShrine(pen: Pen, { x, y }: Point, seconds: number): void {
  pen.lineWidth = 0.1;
  oval(pen, x, y, 2.5, 1.8, '#9aa1ad', INK);
  oval(pen, x, y - 0.15, 1.5, 1.05, '#c5cad3', INK);
  for (let stone = 0; stone < STONES; stone++) {
    const angle = (stone * TURN) / STONES;
    oval(pen, x + Math.cos(angle) * 2.1, y + Math.sin(angle) * 1.5 - 0.25, 0.3, 0.5, '#6d7482', INK);
  }
  const top = y - 1.7 + Math.sin(seconds * 2) * 0.15;
  stamp(pen, crystalGlow, x, top, 2.6);
  polygon(pen, [x, top - 1.1, x + 0.6, top, x, top + 1.1, x - 0.6, top], '#6ff0d0', INK);
}
