// Where each handle is and which way it faces, for each recent beat, and the codes that change it.
import type { Reader } from './reader';

export const HISTORY = 16;

/** A motion is seven integers: a position, a velocity and a facing. */
const VELOCITY = 3;
export const FACING = 6;
export const MOTION_SIZE = 7;

const GENERAL = 0xc0;
const HAS = { xy: 1, z: 2, velocity: 4, facing: 8, patch: 16 };

/** A code that is one number, highest byte first, whose digits are the turn, y and x. */
type Form = { first: number; bytes: number; reach: number; turnReach: number; isStride: boolean };
const NUDGE: Form = { first: 0, bytes: 1, reach: 3, turnReach: 0, isStride: false };
const SHORT_STRIDE: Form = { first: 0x31, bytes: 2, reach: 6, turnReach: 95, isStride: true };
const LONG_STRIDE: Form = { first: 0xb0, bytes: 3, reach: 22, turnReach: 256, isStride: true };
const PLAIN_TURN: Form = { first: 0xe0, bytes: 3, reach: 44, turnReach: 127, isStride: false };
const HALF_TURN = 512;

function formOf(first: number): Form | undefined {
  if (first < SHORT_STRIDE.first) return NUDGE;
  if (first < GENERAL) return first < LONG_STRIDE.first ? SHORT_STRIDE : LONG_STRIDE;
  return first < PLAIN_TURN.first ? undefined : PLAIN_TURN;
}

function travel(velocity: number, age: number): number {
  return (velocity * age + 2) >> 2;
}

/** In steps, for a distance in quarter steps. */
function timesSine(distance: number, angle: number): number {
  const within = angle & (HALF_TURN - 1);
  const arch = within * (HALF_TURN - within);
  const divisor = (HALF_TURN * HALF_TURN * 5) / 4 - arch;
  const steps = Math.floor((distance * arch + (divisor >> 1)) / divisor);
  return angle & HALF_TURN ? -steps : steps;
}

/** In place of its velocity's course, it has kept that speed and turned evenly as it went. */
function takeStride(motion: Int32Array, age: number, turn: number): void {
  const x = motion[VELOCITY];
  const y = motion[VELOCITY + 1];
  const distance = Math.floor(Math.sqrt(x * x + y * y)) * age;
  const heading = motion[FACING] + Math.trunc((turn * (age + 1)) / (2 * age));
  motion[0] += timesSine(distance, heading + HALF_TURN / 2) - travel(x, age);
  motion[1] += timesSine(distance, heading) - travel(y, age);
}

/** Corrects a prediction from a baseline of that age. Returns whether a patch follows. */
export function readCode(input: Reader, motion: Int32Array, age: number): boolean {
  const first = input.u8();
  const form = formOf(first);
  if (!form) return readGeneral(input, first, motion);
  let number = first - form.first;
  for (let byte = 1; byte < form.bytes; byte++) number = (number << 8) | input.u8();
  const span = 2 * form.reach + 1;
  const turn = Math.floor(number / (span * span)) - form.turnReach;
  if (form.isStride && age) takeStride(motion, age, turn);
  motion[0] += (number % span) - form.reach;
  motion[1] += (Math.floor(number / span) % span) - form.reach;
  motion[FACING] += turn;
  return false;
}

function readGeneral(input: Reader, first: number, motion: Int32Array): boolean {
  for (let axis = 0; axis < 3; axis++) {
    if (first & (axis < 2 ? HAS.xy : HAS.z)) motion[axis] += input.signed();
  }
  for (let axis = 0; first & HAS.velocity && axis < 3; axis++)
    motion[VELOCITY + axis] = (input.signed() << 16) >> 16;
  if (first & HAS.facing) motion[FACING] += input.signed();
  return (first & HAS.patch) !== 0;
}

export class Motions {
  private rows = Array.from({ length: HISTORY }, () => new Int32Array(0));
  private readonly predicted = new Int32Array(MOTION_SIZE);

  private row(beat: number): Int32Array {
    return this.rows[beat & (HISTORY - 1)];
  }

  makeRoom(handles: number): void {
    if (handles * MOTION_SIZE <= this.rows[0].length) return;
    this.rows = this.rows.map((row) => {
      const grown = new Int32Array(handles * MOTION_SIZE);
      grown.set(row);
      return grown;
    });
  }

  /** Starts a beat with the motions of the one before. */
  advance(fromBeat: number, toBeat: number): void {
    this.row(toBeat).set(this.row(fromBeat));
  }

  /** The result lasts until the next call. */
  predict(handle: number, beat: number, age: number): Int32Array {
    const motion = this.predicted;
    if (age === 0) return motion.fill(0);
    const base = this.row(beat - age);
    for (let part = 0; part < MOTION_SIZE; part++) motion[part] = base[handle * MOTION_SIZE + part];
    for (let axis = 0; axis < 3; axis++) motion[axis] += travel(motion[VELOCITY + axis], age);
    return motion;
  }

  store(handle: number, beat: number, motion: Int32Array): void {
    // For so few numbers, a loop is several times as fast as `set`.
    const row = this.row(beat);
    for (let part = 0; part < MOTION_SIZE; part++) row[handle * MOTION_SIZE + part] = motion[part];
  }

  storeForAllBeats(handle: number, motion: Int32Array): void {
    for (const row of this.rows) row.set(motion, handle * MOTION_SIZE);
  }
}
