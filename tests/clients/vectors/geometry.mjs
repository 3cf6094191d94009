// Queries of the geometry. Results must match to the last bit of a 32-bit float.
import { Script } from './script.mjs';
import { geometry } from './wire.mjs';

const MATERIALS = [
  ['wall', 3],
  ['water', 1],
  ['fog', 2],
  ['road', 0],
];
const BOXES = [
  [0, [10, 0, 0], [12, 20, 4]],
  [0, [10, 20, 0], [12, 40, 4]],
  [0, [0, 40, 0], [12, 42, 4]],
  [1, [20, 0, 0], [30, 10, 0]],
  [2, [40, 0, 0], [50, 10, 8]],
  [3, [60, 0, 0], [70, 10, 0]],
];
const SKIN = 1 / 128;

const begin = (name) => new Script(name).welcome({ geometry: geometry(MATERIALS, BOXES) });

begin('the boxes of the geometry').expect({
  boxes: BOXES.map(([made, min, max]) => ({
    material: MATERIALS[made][0],
    blocks: MATERIALS[made][1],
    min,
    max,
  })),
});

const rays = begin('rays');
for (const [from, to, gives] of [
  [[2, 5, 1], [18, 5, 1], 0.5], // A wall.
  [[2, 20, 1], [18, 20, 1], 0.5], // The seam of two.
  [[2, 5, 5], [18, 5, 5], 1], // Over it.
  [[11, 5, 8], [11, 5, 0], 0.5], // Down onto it.
  [[11, 5, 1], [18, 5, 1], 0], // From inside.
  [[16, 5, 0], [32, 5, 0], 1], // Water stops only movement.
  [[36, 5, 0], [52, 5, 0], 0.25], // Fog stops only rays.
  [[1, 1, 1], [28, 4, 2], Math.fround(1 / 3)],
]) {
  rays.expect({ ray: { from, to, gives } });
}

const moves = begin('movement');
for (const [from, step, radius, gives] of [
  [[2, 2, 0], [3, 4, 0], 1, [5, 6, 0]],
  [[5, 5, 0], [8, 0, 0], 1, [9 - SKIN, 5, 0]],
  [[5, 16, 0], [8, 8, 0], 1, [9 - SKIN, 24, 0]], // Slides along, past the seam.
  [[5, 33, 0], [8, 8, 0], 1, [9 - SKIN, 39 - SKIN, 0]], // Into a corner.
  [[15, 5, 0], [8, 0, 0], 1, [19 - SKIN, 5, 0]], // Water.
  [[35, 5, 0], [32, 0, 0], 1, [67, 5, 0]], // Fog and road.
  [[11, 5, 0], [4, 0, 0], 1, [15, 5, 0]], // Out of a wall.
  [[95, 3, 0], [8, -8, 0], 0.5, [99.5, 0.5, 0]], // The bounds.
  // These results are the C library's. They show any difference in rounding.
  [[7.3, 11.1, 0], [3.7, 1.9, 0.3], 0.7, [9.29218769, 13, 0.300000012]],
  [[3.3, 36.7, 0.1], [9.1, 4.3, 0], 0.7, [9.29218769, 39.2921867, 0.100000001]],
  [[33.3, 13.7, 0], [-7.7, -6.1, 0], 0.7, [25.5999985, 10.7078123, 0]],
]) {
  moves.expect({ move: { from, step, radius, gives } });
}

const fits = begin('what fits');
for (const [at, radius, gives] of [
  [[9, 5, 0], 1, true],
  [[9.5, 5, 0], 1, false],
  [[25, 5, 0], 1, false],
  [[25, 5, 2], 1, true],
  [[45, 5, 0], 1, true],
  [[0.5, 5, 0], 1, false],
]) {
  fits.expect({ fits: { at, radius, gives } });
}
