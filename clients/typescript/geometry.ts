// The world's static boxes. Queries round to 32-bit floats at each step, as src/model/geometry does, so
// that both give the very same movement.
import { check, type Reader } from './reader';
import { MAX_NAME } from './schema';
import { BLOCKS, type Solid, Solids, type Triple } from './solids';
import type { Vec3 } from './types';

export type Box = {
  min: Vec3;
  max: Vec3;
  /** Its name in the map file. */
  material: string;
  blocksMovement: boolean;
  blocksRays: boolean;
};

const MAX_MATERIALS = 255;
const MAX_BOXES = 100000;
/** How far a body stops short of a wall, so that rounding never leaves it inside. */
const SKIN = 1 / 128;

const f32 = Math.fround;

function toTriple({ x, y, z }: Vec3): Triple {
  return [f32(x), f32(y), f32(z)];
}

function toVec3([x, y, z]: Triple): Vec3 {
  return { x, y, z };
}

/** `a + b * factor`. */
function add(a: Triple, b: Triple, factor = 1): Triple {
  return a.map((part, axis) => f32(part + f32(b[axis] * factor)));
}

export class Geometry {
  private readonly solids: Solids;

  constructor(
    /** The world's extent. Movement stops at its sides. */
    readonly bounds: { min: Vec3; max: Vec3 },
    readonly boxes: readonly Box[],
  ) {
    const solids = boxes.map((box): Solid => ({
      min: toTriple(box.min),
      max: toTriple(box.max),
      blocks: (box.blocksMovement ? BLOCKS.movement : 0) | (box.blocksRays ? BLOCKS.rays : 0),
    }));
    this.solids = new Solids(solids.filter((solid) => solid.blocks));
  }

  /** How far a ray gets from `from` to `to`, as a fraction: 1 if nothing is in the way. */
  ray(from: Vec3, to: Vec3): number {
    const start = toTriple(from);
    const step = add(toTriple(to), start, -1);
    return Math.max(this.solids.sweep(BLOCKS.rays, 0, start, step, false).fraction, 0);
  }

  /**
   * Where a body ends up that tries to move by `step`, sliding along what it meets. The body is a
   * cube that reaches `radius` from its centre. One that starts inside a box can walk out of it.
   */
  move(from: Vec3, step: Vec3, radius: number): Vec3 {
    let at = toTriple(from);
    let rest = add(this.withinBounds(add(at, toTriple(step)), f32(radius)), at, -1);
    for (let slide = 0; slide < 3; slide++) {
      const { fraction, axis } = this.solids.sweep(BLOCKS.movement, f32(radius), at, rest, true);
      if (fraction === 1) return toVec3(add(at, rest));
      const done = Math.max(0, f32(fraction - f32(SKIN / Math.abs(rest[axis]))));
      at = add(at, rest, done);
      rest = rest.map((part, index) => (index === axis ? 0 : f32(part * f32(1 - done))));
    }
    return toVec3(at);
  }

  /** True if such a body is within bounds, and inside nothing that blocks movement. */
  fits(position: Vec3, radius: number): boolean {
    const at = toTriple(position);
    const [x, y] = this.withinBounds(at, f32(radius));
    const met = this.solids.sweep(BLOCKS.movement, f32(radius), at, [0, 0, 0], false);
    return x === at[0] && y === at[1] && met.fraction === 1;
  }

  private withinBounds([x, y, z]: Triple, radius: number): Triple {
    const { min, max } = this.bounds;
    return [
      Math.min(Math.max(x, f32(min.x + radius)), f32(max.x - radius)),
      Math.min(Math.max(y, f32(min.y + radius)), f32(max.y - radius)),
      z,
    ];
  }
}

/** Each coordinate is the bits of a float, with its bytes reversed. */
function readCorner(input: Reader): Vec3 {
  const bits = new DataView(new ArrayBuffer(4));
  const corner = [0, 1, 2].map(() => {
    bits.setUint32(0, input.count(), false);
    return bits.getFloat32(0, true);
  });
  check(corner.every(Number.isFinite));
  return toVec3(corner);
}

/** The same map, with the boxes that the input lists blocking nothing. */
export function readOpenings(input: Reader, shut: Geometry): Geometry {
  const { length } = shut.boxes;
  const open = new Set(Array.from({ length: input.count(length) }, () => input.count(length - 1)));
  if (open.size === 0) return shut;
  const opened = (box: Box): Box => ({ ...box, blocksMovement: false, blocksRays: false });
  return new Geometry(
    shut.bounds,
    shut.boxes.map((box, index) => (open.has(index) ? opened(box) : box)),
  );
}

export function readGeometry(input: Reader): Geometry {
  const bounds = { min: readCorner(input), max: readCorner(input) };
  const materials = Array.from({ length: input.count(MAX_MATERIALS) }, () => {
    const material = input.text(MAX_NAME);
    const blocks = input.u8();
    return {
      material,
      blocksMovement: (blocks & BLOCKS.movement) !== 0,
      blocksRays: (blocks & BLOCKS.rays) !== 0,
    };
  });
  const boxes = Array.from({ length: input.count(MAX_BOXES) }, () => {
    const madeOf = materials.at(input.u8());
    check(madeOf);
    return { min: readCorner(input), max: readCorner(input), ...madeOf };
  });
  return new Geometry(bounds, boxes);
}
