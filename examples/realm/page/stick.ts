// A thumbstick on the screen. Each follows the finger that pressed it, so two work at once.
import type { Point } from './realm';

/** Shares of the radius: within the first the thumb only rests, and at the second it is full on. */
const DEAD_ZONE = 0.2;
const FULL_TILT = 0.6;

export class Stick {
  /** Where it leans, with a length of up to 1. Undefined while it is upright. */
  tilt?: Point;
  private finger?: number;
  private wasPressed = false;

  constructor(private readonly base: HTMLElement) {
    base.addEventListener('pointerdown', (event) => {
      this.finger = event.pointerId;
      this.wasPressed = true;
      base.setPointerCapture(event.pointerId);
      this.follow(event);
    });
    base.addEventListener('pointermove', (event) => this.follow(event));
    base.addEventListener('lostpointercapture', ({ pointerId }) => {
      if (pointerId !== this.finger) return;
      this.finger = undefined;
      this.lean(undefined);
    });
    base.addEventListener('contextmenu', (event) => event.preventDefault());
  }

  /** Whether it is held, or has been since the last call: a tap can be over between two. */
  takePress(): boolean {
    const isPressed = this.wasPressed || this.finger !== undefined;
    this.wasPressed = false;
    return isPressed;
  }

  private follow(event: PointerEvent): void {
    if (event.pointerId !== this.finger) return;
    const { left, top, width } = this.base.getBoundingClientRect();
    const radius = width / 2;
    const x = (event.x - left - radius) / radius;
    const y = (event.y - top - radius) / radius;
    const length = Math.hypot(x, y);
    const full = Math.max(length, FULL_TILT);
    this.lean(length < DEAD_ZONE ? undefined : { x: x / full, y: y / full });
  }

  private lean(tilt: Point | undefined): void {
    this.tilt = tilt;
    const knob = this.base.firstElementChild as HTMLElement;
    knob.style.translate = tilt ? `${50 * tilt.x}% ${50 * tilt.y}%` : '';
  }
}
