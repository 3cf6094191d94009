// A tree of the boxes that block something, and the sweep of a point through it. A moving cube
// meets a box where its centre meets that box grown by the cube's radius.

/** x, y and z. */
export type Triple = readonly number[];

export const BLOCKS = { movement: 1, rays: 2 };

export type Solid = { min: Triple; max: Triple; blocks: number };

/** Stored in the order of a walk. `size` counts a node and all below it. */
type TreeNode = Solid & { size: number };

/** The fraction of the step is below 0 if it starts inside, and 1 if it never meets. */
type Contact = { fraction: number; axis: number };

const MISS: Contact = { fraction: 1, axis: 0 };
const f32 = Math.fround;

function meet(box: Solid, radius: number, from: Triple, step: Triple): Contact {
  const enter = { fraction: -Infinity, axis: 0 };
  let leave = Infinity;
  for (let axis = 0; axis < 3; axis++) {
    const min = f32(box.min[axis] - radius);
    const max = f32(box.max[axis] + radius);
    const low = f32(min - from[axis]);
    const high = f32(max - from[axis]);
    const speed = step[axis];
    if (speed === 0) {
      // A ray along the face or the seam of boxes is stopped. A body slides past.
      if (radius > 0 ? low >= 0 || high <= 0 : low > 0 || high < 0) return MISS;
      continue;
    }
    let near = f32((speed > 0 ? low : high) / speed);
    // The step's end is rounded too, and may lie inside though the fraction says not.
    const end = f32(from[axis] + speed);
    if (near >= 1 && (speed > 0 ? end > min : end < max)) near = 1 - 2 ** -24;
    if (near > enter.fraction) {
      enter.fraction = near;
      enter.axis = axis;
    }
    leave = Math.min(leave, f32((speed > 0 ? high : low) / speed));
  }
  return enter.fraction <= leave && leave > 0 && enter.fraction < 1 ? enter : MISS;
}

function enclose(a: Solid, b: Solid): Solid {
  return {
    min: a.min.map((part, axis) => Math.min(part, b.min[axis])),
    max: a.max.map((part, axis) => Math.max(part, b.max[axis])),
    blocks: a.blocks | b.blocks,
  };
}

export class Solids {
  private readonly nodes: TreeNode[] = [];

  constructor(solids: Solid[]) {
    if (solids.length) this.grow(solids);
  }

  /** The first contact. With `mayLeave`, boxes that it starts inside do not count. */
  sweep(blocks: number, radius: number, from: Triple, step: Triple, mayLeave: boolean): Contact {
    let first = MISS;
    for (let index = 0; index < this.nodes.length;) {
      const node = this.nodes[index];
      const met = node.blocks & blocks ? meet(node, radius, from, step) : MISS;
      const sooner = met !== MISS && met.fraction <= first.fraction;
      const counts = sooner && node.size === 1 && (met.fraction >= 0 || !mayLeave);
      // Ties go to the lower axis, so that the result does not depend on the tree.
      if (counts && (met.fraction < first.fraction || met.axis < first.axis)) first = met;
      index += sooner ? 1 : node.size;
    }
    return first;
  }

  private grow(solids: Solid[]): void {
    const all = solids.reduce(enclose);
    this.nodes.push({ ...all, size: solids.length * 2 - 1 });
    if (solids.length === 1) return;
    const axis = all.max[0] - all.min[0] > all.max[1] - all.min[1] ? 0 : 1;
    solids.sort((a, b) => a.min[axis] - b.min[axis]);
    this.grow(solids.slice(0, solids.length >> 1));
    this.grow(solids.slice(solids.length >> 1));
  }
}
