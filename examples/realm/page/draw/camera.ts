// Which part of the world is on the screen.
import type { Point } from '../realm';
import type { Pen } from './paint';

/** From the middle to a corner. Heroes see 60 m by day, and 40 m by night. */
const REACH_METRES = 46;
const MOST_PIXELS = 2560 * 1440;

export class Camera {
  x = 0;
  y = 0;
  /** Of the canvas. A whole number, so that pieces of terrain meet exactly. */
  pixelsAMetre = 1;
  /** Pixels of the canvas to one of the page. */
  density = 1;

  constructor(private readonly canvas: HTMLCanvasElement) {}

  /** Sizes the canvas to the window. */
  fit(): void {
    const { canvas } = this;
    this.density = Math.min(devicePixelRatio, Math.sqrt(MOST_PIXELS / (innerWidth * innerHeight)));
    const [width, height] = [innerWidth, innerHeight].map((size) => Math.ceil(size * this.density));
    if (canvas.width !== width || canvas.height !== height)
      Object.assign(canvas, { width, height });
    this.pixelsAMetre = Math.max(8, Math.ceil(Math.hypot(width, height) / 2 / REACH_METRES));
  }

  /** In whole pixels of the canvas. */
  toCanvas({ x, y }: Point): Point {
    return {
      x:
        Math.round(x * this.pixelsAMetre) +
        Math.round(this.canvas.width / 2 - this.x * this.pixelsAMetre),
      y:
        Math.round(y * this.pixelsAMetre) +
        Math.round(this.canvas.height / 2 - this.y * this.pixelsAMetre),
    };
  }

  /** From pixels of the page. */
  toWorld({ x, y }: Point): Point {
    const metres = this.density / this.pixelsAMetre;
    return {
      x: this.x + (x - innerWidth / 2) * metres,
      y: this.y + (y - innerHeight / 2) * metres,
    };
  }

  /** What is on the screen, and `margin` metres more. */
  area(margin = 0): { min: Point; max: Point } {
    const across = this.canvas.width / 2 / this.pixelsAMetre + margin;
    const down = this.canvas.height / 2 / this.pixelsAMetre + margin;
    return {
      min: { x: this.x - across, y: this.y - down },
      max: { x: this.x + across, y: this.y + down },
    };
  }

  /** Makes a pen draw in metres. Its canvas may be a smaller copy of the screen. */
  aim(pen: Pen, zoom = 1): void {
    const { x, y } = this.toCanvas({ x: 0, y: 0 });
    pen.setTransform(this.pixelsAMetre * zoom, 0, 0, this.pixelsAMetre * zoom, x * zoom, y * zoom);
  }
}
