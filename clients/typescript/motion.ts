// Where each handle is and which way it faces, for each recent beat, and the codes that change it.
import type { Reader } from './reader';

export const HISTORY = 16;

/** A motion is seven integers: a position, a velocity and a facing. */
const VELOCITY = 3;
export const FACING = 6;
export const MOTION_SIZE = 7;

const TURNING = 0x80;
const GENERAL = 0xc0;
const HAS = { xy: 1, z: 2, velocity: 4, facing: 8, patch: 16 };

/** Corrects a prediction. Returns whether a patch follows. */
export function readCode(input: Reader, motion: Int32Array): boolean {
  const first = input.u8();
  if (first < TURNING) {
    motion[0] += (first % 11) - 5;
    motion[1] += Math.floor(first / 11) - 5;
    return false;
  }
  if (first < GENERAL) {
    const both = ((first & 63) << 8) | input.u8();
    motion[0] += (both >> 7) - 64;
    motion[1] += (both & 127) - 64;
    motion[FACING] += input.u8() - 128;
    return false;
  }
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
    for (let axis = 0; axis < 3; axis++) motion[axis] += (motion[VELOCITY + axis] * age + 2) >> 2;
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
