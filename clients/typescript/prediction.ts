// The player's own avatar, ahead of the server: its last exact state, and then every step that the
// server has yet to apply.
import { decode } from './decode';
import type { Geometry } from './geometry';
import { check, type Reader } from './reader';
import { EXACT, type Field, MAX_NAME, readType, type Type } from './schema';
import type { Vec3 } from './types';

export const MAX_PREDICTED_WORDS = 24;
/** A smaller error is only rounding. */
const LEAST_CORRECTION_METRES = 0.01;
/** In this time, what is left to show of a correction falls to a third. */
const SMOOTHING_MS = 100;
/** A page that was busy for longer does not make up the rest. */
const MOST_CATCH_UP_MS = 250;

const ZERO: Vec3 = { x: 0, y: 0, z: 0 };

export type Predicted = { position: Vec3 };

/**
 * Does to `avatar` what the server does for this input, and nothing else: it runs again for the
 * same input after each snapshot. `move` is the server's `throng_move`.
 */
export type Step<Avatar = Predicted, Input = unknown> = (
  avatar: Avatar,
  input: Input,
  move: (step: Partial<Vec3>) => void,
) => void;

/** `a + b * factor`. */
function add(a: Vec3, b: Vec3, factor: number): Vec3 {
  return { x: a.x + b.x * factor, y: a.y + b.y * factor, z: a.z + b.z * factor };
}

/** The struct that a snapshot's exact words fill: a count of teleports, and then these fields. */
function readLayout(input: Reader, avatar: Type): Field {
  let words = 1;
  const children = Array.from({ length: input.count(MAX_PREDICTED_WORDS) }, (_, index) => {
    const name = input.text(MAX_NAME);
    const field = avatar.root.children.find((each) => each.name === name);
    check(field?.children.length === 0 && field.capacity === 0);
    check(index > 0 || field === avatar.position);
    words += field.words;
    return { ...field, offset: words - field.words, scale: EXACT };
  });
  check(children.length > 0 && words <= 1 + MAX_PREDICTED_WORDS);
  return { ...avatar.root, offset: 0, words, children };
}

/** Lasts for one connection. */
export class Prediction {
  readonly input: Type;
  state?: Predicted & Record<string, unknown>;
  /** When the next step is due. */
  dueMs = 0;

  private readonly avatar: Type;
  private readonly radius: number;
  private readonly layout: Field;
  private teleports = 0;
  /** Each step is drawn over the tick that follows it. A frame's time may be some steps old. */
  private strides: { by: Vec3; beganMs: number }[] = [];
  /** From the predicted position to the drawn one, as of the last correction. */
  private error = ZERO;
  private errorMs = 0;

  /** Reads the end of a welcome. */
  constructor(
    welcome: Reader,
    types: readonly Type[],
    public geometry: Geometry,
    private readonly tickMs: number,
  ) {
    this.input = readType(welcome, types, 'input');
    this.avatar = readType(welcome, types, 'entity');
    this.radius = welcome.f64();
    check(this.radius >= 0 && this.radius <= 1000 && tickMs > 0);
    this.layout = readLayout(welcome, this.avatar);
  }

  get facing(): number | undefined {
    return this.state?.[this.avatar.facing?.name ?? ''] as number | undefined;
  }

  /** The server takes a step a tick, and up to a second's worth at once. */
  isBlocked(unapplied: number): boolean {
    return unapplied * this.tickMs >= 1000;
  }

  isDue(nowMs: number, unapplied: number): boolean {
    const aheadMs = this.isBlocked(unapplied) ? this.tickMs : -MOST_CATCH_UP_MS;
    this.dueMs = Math.max(this.dueMs, nowMs + aheadMs);
    return this.state !== undefined && this.dueMs <= nowMs;
  }

  /** Takes a new step. */
  advance(step: Step, input: unknown, nowMs: number): void {
    const from = this.state && { ...this.state.position };
    this.apply(step, input);
    const by = from && this.state ? add(this.state.position, from, -1) : ZERO;
    this.strides = [...this.strides.slice(-3), { by, beganMs: Math.min(this.dueMs, nowMs) }];
    this.dueMs += this.tickMs;
  }

  /** Starts again from the server's words. Returns whether the prediction had been wrong. */
  reconcile(words: Uint32Array, step: Step, unapplied: unknown[], nowMs: number): boolean {
    const before = this.state?.position;
    const state = (this.state = decode(this.layout, words) as NonNullable<Prediction['state']>);
    for (const input of unapplied) this.apply(step, input);
    // Steps that an earlier connection left take their time on this one.
    if (!before) this.dueMs = nowMs + unapplied.length * this.tickMs;
    if (!before || words[0] !== this.teleports) {
      this.teleports = words[0];
      this.error = ZERO;
      this.strides = [];
      return false;
    }
    const miss = add(before, state.position, -1);
    this.error = add(miss, this.error, this.errorLeft(nowMs));
    this.errorMs = nowMs;
    return Math.hypot(miss.x, miss.y, miss.z) >= LEAST_CORRECTION_METRES;
  }

  /** Where to draw it. */
  positionAt(nowMs: number): Vec3 | undefined {
    if (!this.state) return undefined;
    let position = add(this.state.position, this.error, this.errorLeft(nowMs));
    for (const { by, beganMs } of this.strides)
      position = add(position, by, Math.min(Math.max((nowMs - beganMs) / this.tickMs, 0), 1) - 1);
    return position;
  }

  private errorLeft(nowMs: number): number {
    return Math.exp(Math.min(this.errorMs - nowMs, 0) / SMOOTHING_MS);
  }

  private apply(step: Step, input: unknown): void {
    const { state } = this;
    if (!state) return;
    step(state, input, ({ x = 0, y = 0, z = 0 }) => {
      if ((x || y || z) && Number.isFinite(x + y + z))
        state.position = this.geometry.move(state.position, { x, y, z }, this.radius);
    });
  }
}
