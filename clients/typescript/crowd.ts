// The codes of a crowd. Each gives the low bits of a motion, and the high bits are those nearest to
// what was known.
import { FACING } from './motion';
import type { Reader } from './reader';

export const CROWD = { patch: 4, z: 8, xy: 16, facing: 32, atRest: 64 };

const ROUGH_STEPS = 8;
const ROUGH_FACINGS = 16;

/** The number nearest to `known` that ends in the lowest `bits` bits of `low`. */
function nearestEndingIn(known: number, low: number, bits: number): number {
  return known + (((low - known) << (32 - bits)) >> (32 - bits));
}

/** A value that agrees with the code may be more exact than its middle, so it stays. */
function readRough(code: number, known: Int32Array, facingSteps: number): void {
  for (let axis = 0; axis < 2; axis++) {
    const rough = (code >> (2 + 9 * axis)) & 0x1ff;
    if (((known[axis] >> 3) & 0x1ff) !== rough)
      known[axis] = nearestEndingIn(known[axis], rough * ROUGH_STEPS + ROUGH_STEPS / 2, 12);
  }
  const steps = Math.max(facingSteps / ROUGH_FACINGS, 1);
  if (Math.floor((known[FACING] & (facingSteps - 1)) / steps) !== code >> 20)
    known[FACING] = (code >> 20) * steps + (steps >> 1);
}

/** Brings `known` up to date. Returns the flags `patch`, `atRest` and `xy`, as they apply. */
export function readCrowdCode(input: Reader, known: Int32Array, facingSteps: number): number {
  const first = input.u8();
  if (!(first & 1)) {
    readRough(first | (input.u16() << 8), known, facingSteps);
    return CROWD.xy | (first & 2 ? CROWD.patch : 0);
  }
  if (!(first & 2)) {
    const rest = input.u32();
    known[0] = nearestEndingIn(known[0], (first >> 4) | (rest << 4), 13);
    known[1] = nearestEndingIn(known[1], rest >>> 9, 13);
    known[FACING] = rest >>> 22;
    if (first & CROWD.z) known[2] = input.signed();
    return CROWD.xy | (first & CROWD.patch);
  }
  for (let axis = 0; axis < 3; axis++) {
    if (first & (axis < 2 ? CROWD.xy : CROWD.z)) known[axis] = input.signed();
  }
  if (first & CROWD.facing) known[FACING] = input.count(0xffff);
  return first;
}
