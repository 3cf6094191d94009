// Small shapes. Unless a name says otherwise, pens draw in metres.

export type Pen = CanvasRenderingContext2D;

export const TURN = 2 * Math.PI;
export const INK = '#1b2029';
export const SHADOW = 'rgb(10 20 25 / 28%)';
export const GOLD = '#ffd873';
export const MATE = '#7fd1ff';

const SPRITE_PIXELS_A_METRE = 48;

/** A pen on a new canvas of this many pixels. */
export function penOf(width: number, height: number): Pen {
  return Object.assign(document.createElement('canvas'), { width, height }).getContext('2d') as Pen;
}

/** A picture of all within `reach` of the origin, to stamp many times. */
export function sprite(
  reach: number,
  draw: (pen: Pen) => void,
  pixelsAMetre = SPRITE_PIXELS_A_METRE,
): HTMLCanvasElement {
  const size = 2 * Math.ceil(reach * pixelsAMetre);
  const pen = penOf(size, size);
  pen.setTransform(pixelsAMetre, 0, 0, pixelsAMetre, size / 2, size / 2);
  pen.lineWidth = 0.1;
  pen.lineJoin = pen.lineCap = 'round';
  draw(pen);
  return pen.canvas;
}

/** Draws a sprite with its origin here. */
export function stamp(pen: Pen, image: HTMLCanvasElement, x: number, y: number, zoom = 1): void {
  const size = (image.width / SPRITE_PIXELS_A_METRE) * zoom;
  pen.drawImage(image, x - size / 2, y - size / 2, size, size);
}

/** A soft round sprite, a metre in radius. */
export function glow(rgb: string): HTMLCanvasElement {
  return sprite(1, (pen) => {
    const fade = pen.createRadialGradient(0, 0, 0, 0, 0, 1);
    fade.addColorStop(0, `rgb(${rgb})`);
    fade.addColorStop(0.45, `rgb(${rgb} / 55%)`);
    fade.addColorStop(1, `rgb(${rgb} / 0%)`);
    disc(pen, 0, 0, 1, fade);
  });
}

/** Makes a function keep each result. */
export function cached<Key, Value>(make: (key: Key) => Value): (key: Key) => Value {
  const made = new Map<Key, Value>();
  return (key) => made.get(key) ?? (made.set(key, make(key)).get(key) as Value);
}

type Fill = string | CanvasGradient;

function finish(pen: Pen, fill: Fill, outline?: string): void {
  pen.fillStyle = fill;
  if (fill) pen.fill();
  if (!outline) return;
  pen.strokeStyle = outline;
  pen.stroke();
}

export function oval(
  pen: Pen,
  x: number,
  y: number,
  across: number,
  down: number,
  fill: Fill,
  outline?: string,
): void {
  pen.beginPath();
  pen.ellipse(x, y, across, down, 0, 0, TURN);
  finish(pen, fill, outline);
}

export function disc(
  pen: Pen,
  x: number,
  y: number,
  radius: number,
  fill: Fill,
  outline?: string,
): void {
  oval(pen, x, y, radius, radius, fill, outline);
}

export function slab(
  pen: Pen,
  x: number,
  y: number,
  width: number,
  height: number,
  fill: Fill,
  rounding = 0,
): void {
  pen.beginPath();
  pen.roundRect(x, y, width, height, rounding);
  finish(pen, fill);
}

/** `corners` is x, y, x, y and so on. */
export function polygon(pen: Pen, corners: number[], fill: Fill, outline?: string): void {
  pen.beginPath();
  for (let index = 0; index < corners.length; index += 2)
    pen.lineTo(corners[index], corners[index + 1]);
  pen.closePath();
  finish(pen, fill, outline);
}

/** Numbers from 0 up to 1 that depend only on a place, so that the land always looks the same. */
export function chanceAt(x: number, y: number): () => number {
  let state = Math.imul(x * 8, 73856093) ^ Math.imul(y * 8, 19349663);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
}
