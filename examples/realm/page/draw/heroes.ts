// Heroes: small wizards, each in a colour of their own.
import type { Hero } from 'realm-schema';
import type { Pose } from 'throng';
import type { Point } from '../realm';
import {
  cached,
  disc,
  INK,
  oval,
  type Pen,
  polygon,
  SHADOW,
  slab,
  sprite,
  stamp,
  TURN,
} from './paint';

const HUES = 18;
const FACINGS = 16;
const GRAVE = -1;
const SKINS = ['#f6d5b0', '#c68e62', '#ecc094', '#a8734d'];

function hueOf(id: bigint): number {
  return Number((id * 7n) % BigInt(HUES));
}

function colourOfHue(hue: number, lightness: number): string {
  return `hsl(${(hue * 360) / HUES} 62% ${lightness}%)`;
}

export function colourOf(id: bigint, lightness: number): string {
  return colourOfHue(hueOf(id), lightness);
}

function drawStaff(pen: Pen, across: number, down: number): void {
  pen.save();
  pen.lineWidth = 0.16;
  polygon(pen, [across * 0.4, down * 0.3 + 0.1, across * 1.25, down * 1.1 - 0.1], '', '#5e3f26');
  pen.lineWidth = 0.07;
  disc(pen, across * 1.3, down * 1.15 - 0.1, 0.2, '#fff1b8', '#b9822b');
  pen.restore();
}

function drawFigure(pen: Pen, key: number): void {
  const hue = Math.floor(key / FACINGS);
  const [across, down] = [Math.cos((key * TURN) / FACINGS), Math.sin((key * TURN) / FACINGS)];
  oval(pen, 0, 0.68, 0.8, 0.32, SHADOW);
  if (down < 0) drawStaff(pen, across, down);
  polygon(
    pen,
    [-0.38, -0.2, 0.38, -0.2, 0.66, 0.6, 0, 0.76, -0.66, 0.6],
    colourOfHue(hue, 48),
    INK,
  );
  disc(pen, 0, -0.3, 0.46, SKINS[hue % SKINS.length], INK);
  for (const side of [-0.16, 0.16]) disc(pen, side + across * 0.17, -0.18, 0.065, INK);
  oval(pen, 0, -0.62, 0.72, 0.24, colourOfHue(hue, 42), INK);
  polygon(
    pen,
    [-0.4, -0.68, -across * 0.3, -1.55, 0.4, -0.68, 0, -0.58],
    colourOfHue(hue, 60),
    INK,
  );
  if (down >= 0) drawStaff(pen, across, down);
}

function drawGrave(pen: Pen): void {
  oval(pen, 0, 0.6, 0.8, 0.28, SHADOW);
  slab(pen, -0.55, -0.75, 1.1, 1.4, '#aeb4bd', 0.4);
  slab(pen, -0.07, -0.5, 0.14, 0.8, '#5d636d');
  slab(pen, -0.28, -0.3, 0.56, 0.14, '#5d636d');
}

/**
 * A crowd is hundreds of copies of a few pictures, one for each colour and direction. They are
 * painted at the screen's own scale, since stretching each copy is slow without a graphics card.
 */
export class Wardrobe {
  private readonly pictureOf = cached((key: number) =>
    sprite(
      1.7,
      (pen) => (key === GRAVE ? drawGrave(pen) : drawFigure(pen, key)),
      this.pixelsAMetre * 1.1,
    ),
  );

  constructor(readonly pixelsAMetre: number) {}

  /** The pen and `at` are in pixels. */
  draw(pen: Pen, at: Point, id: bigint, hero: Hero, facing: number): void {
    const direction = Math.round((facing / TURN + 1) * FACINGS) % FACINGS;
    const picture = this.pictureOf(hero.health ? hueOf(id) * FACINGS + direction : GRAVE);
    if (hero.sneaking) pen.globalAlpha *= 0.45;
    pen.drawImage(picture, at.x - picture.width / 2, at.y - picture.height / 2);
  }
}

const bubble = sprite(1.8, (pen) => {
  disc(pen, 0, 0, 1.65, 'rgb(120 205 255 / 22%)', '#bfe9ff');
  oval(pen, -0.7, -0.95, 0.3, 0.16, 'rgb(255 255 255 / 70%)');
});

export function drawShield(pen: Pen, { x, y }: Pose, strength: number): void {
  pen.globalAlpha = Math.min(1, 0.35 + strength / 100);
  stamp(pen, bubble, x, y - 0.35);
}
