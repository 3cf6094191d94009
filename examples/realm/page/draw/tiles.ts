// The geometry's boxes as a grid, which is easier to draw from.
import type { Box, Geometry } from 'throng';
import type { Point } from '../realm';

/** In metres, as in map.yaml. */
export const TILE = 4;

export type Area = { min: Point; max: Point };

/** `x` and `y` are its middle. */
export type Tile = Point & { material: string };

/** These are drawn whole, and not tile by tile. */
const BUILDINGS = ['house', 'fountain'];

export class Tiles {
  readonly buildings: Box[];
  readonly dungeon?: Box;
  private readonly materials = new Map<number, string>();

  constructor(private readonly geometry: Geometry) {
    this.buildings = geometry.boxes.filter((box) => BUILDINGS.includes(box.material));
    this.dungeon = geometry.boxes.find((box) => box.material === 'dungeon');
    for (const box of geometry.boxes) {
      if (BUILDINGS.includes(box.material)) continue;
      for (const { x, y } of this.within(box)) this.materials.set(this.keyOf(x, y), box.material);
    }
  }

  /** The land ends in deep water. */
  materialAt(x: number, y: number): string {
    const { min, max } = this.geometry.bounds;
    if (x < min.x || y < min.y || x >= max.x || y >= max.y) return 'water';
    return this.materials.get(this.keyOf(x, y)) ?? 'grass';
  }

  /** Row by row, from the top. */
  within({ min, max }: Area): Tile[] {
    const tiles = [];
    for (let y = (Math.floor(min.y / TILE) + 0.5) * TILE; y - TILE / 2 < max.y; y += TILE) {
      for (let x = (Math.floor(min.x / TILE) + 0.5) * TILE; x - TILE / 2 < max.x; x += TILE)
        tiles.push({ x, y, material: this.materialAt(x, y) });
    }
    return tiles;
  }

  private keyOf(x: number, y: number): number {
    return Math.floor(y / TILE) * 65536 + Math.floor(x / TILE);
  }
}
