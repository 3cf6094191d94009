// What stands on the ground and never moves: trees, rocks, walls and buildings.
import { chanceAt, disc, oval, type Pen, polygon, SHADOW, slab, TURN } from './paint';
import { type Area, TILE, type Tile, type Land } from '../land';

function paintTree(pen: Pen, { x, y }: Tile): void {
  const chance = chanceAt(x, y);
  const hue = chance() < 0.08 ? 38 : 108 + chance() * 36;
  oval(pen, x + 0.6, y + 1.2, 2.7, 2, SHADOW);
  slab(pen, x - 0.4, y + 0.8, 0.8, 1.5, '#6b4a2f', 0.25);
  for (const [reach, lift, lightness] of [
    [1.35, 0.5, 23],
    [1.1, 0.8, 31],
    [0.6, 1.25, 39],
  ]) {
    const start = chance() * TURN;
    for (let clump = 0; clump < 6; clump++) {
      const angle = start + (clump * TURN) / 6;
      const at = [
        x + Math.cos(angle) * reach - lift * 0.25,
        y + Math.sin(angle) * reach * 0.85 - lift,
      ];
      disc(pen, at[0], at[1], reach * (0.85 + chance() * 0.25), `hsl(${hue} 44% ${lightness}%)`);
    }
  }
}

function paintRock(pen: Pen, tile: Tile): void {
  const chance = chanceAt(tile.x, tile.y);
  const [x, y] = [tile.x + chance() - 0.5, tile.y + chance() - 0.5];
  const reaches = Array.from({ length: 8 }, () => 2.3 + chance() * 0.55);
  const outline = (zoom: number, across: number, down: number): number[] =>
    reaches.flatMap((reach, corner) => {
      const angle = (corner * TURN) / 8 + reaches[0];
      return [
        x + across + Math.cos(angle) * reach * zoom,
        y + down + Math.sin(angle) * reach * zoom * 0.9,
      ];
    });
  const lightness = 50 + chance() * 8;
  polygon(pen, outline(1, 0.4, 0.5), SHADOW);
  polygon(pen, outline(1, 0, 0), `hsl(215 7% ${lightness - 13}%)`);
  polygon(pen, outline(0.82, -0.1, -0.45), `hsl(215 6% ${lightness}%)`);
  polygon(pen, outline(0.45, -0.45, -0.85), `hsl(215 6% ${lightness + 8}%)`);
}

function paintWall(pen: Pen, { x, y }: Tile, land: Land): void {
  const chance = chanceAt(x, y);
  const faced = land.materialAt(x, y + TILE) !== 'wall';
  slab(pen, x - 2, y - 2, TILE, TILE, '#4b505b');
  for (let course = 0; course < 4; course++) {
    const lightness = faced && course === 3 ? 36 : 54;
    for (const [from, to] of course % 2
      ? [
          [0, 1],
          [1, 3],
          [3, 4],
        ]
      : [
          [0, 2],
          [2, 4],
        ]) {
      const colour = `hsl(220 8% ${lightness + chance() * 7}%)`;
      slab(pen, x - 1.95 + from, y - 1.95 + course, to - from - 0.1, 0.9, colour, 0.12);
    }
  }
}

function paintHouse(pen: Pen, { min, max }: Area): void {
  const chance = chanceAt(min.x, min.y);
  const [width, eaves, middle] = [max.x - min.x, max.y - 2.4, (min.x + max.x) / 2];
  const hue = [12, 205, 22, 165][Math.floor(chance() * 4)];
  slab(pen, min.x + 0.6, min.y + 0.6, width, max.y - min.y, SHADOW);
  slab(pen, min.x, eaves, width, 2.4, '#ecdfc2');
  for (let x = min.x; x < max.x; x += (width - 0.25) / 4) slab(pen, x, eaves, 0.25, 2.4, '#7a5636');
  slab(pen, middle - 0.7, max.y - 1.8, 1.4, 1.8, '#5e3f26', 0.3);
  for (const side of [-1, 1])
    slab(pen, middle + side * width * 0.36 - 0.45, max.y - 1.7, 0.9, 0.9, '#ffcf6b', 0.12);
  slab(
    pen,
    min.x - 0.3,
    min.y - 0.3,
    width + 0.6,
    eaves - min.y + 0.65,
    `hsl(${hue} 40% 26%)`,
    0.25,
  );
  for (let y = min.y - 0.2; y < eaves - 0.3; y += 0.75) {
    const lightness = y < min.y + 1.8 ? 52 : 42;
    for (let x = min.x - 0.2; x < max.x - 0.4; x += (width + 0.45) / width)
      slab(pen, x, y, 0.95, 0.68, `hsl(${hue} 44% ${lightness + chance() * 6}%)`, 0.16);
  }
  slab(pen, max.x - 2.6, min.y + 0.2, 1.2, 1.6, '#7d818b', 0.1);
  slab(pen, max.x - 2.4, min.y + 0.4, 0.8, 0.5, '#2b2d33');
}

function paintFountain(pen: Pen, { min, max }: Area): void {
  const [x, y, size] = [(min.x + max.x) / 2, (min.y + max.y) / 2, max.x - min.x];
  pen.lineWidth = 1;
  disc(pen, x, y, size + 1, 'rgb(160 95 60 / 12%)', 'rgb(150 90 60 / 30%)');
  slab(pen, min.x + 0.3, min.y + 0.5, size, size, SHADOW, 2);
  slab(pen, min.x, min.y, size, size, '#e3ddcf', 2);
  slab(pen, min.x + 0.7, min.y + 0.7, size - 1.4, size - 1.4, '#4aa3cf', 1.4);
  disc(pen, x, y + 0.25, 1.35, '#3784ad');
  disc(pen, x, y, 1.2, '#e3ddcf');
  disc(pen, x, y, 0.8, '#9bdcf2');
}

export function paintScenery(pen: Pen, land: Land, tiles: Tile[]): void {
  const walls = tiles.filter((tile) => tile.material === 'wall');
  for (const { x, y } of walls) slab(pen, x - 1.4, y - 1.3, TILE, TILE, SHADOW);
  for (const tile of walls) paintWall(pen, tile, land);
  for (const tile of tiles) {
    if (tile.material === 'rock') paintRock(pen, tile);
    if (tile.material === 'tree') paintTree(pen, tile);
  }
  if (!tiles.some((tile) => tile.material === 'town')) return;
  for (const box of land.buildings)
    (box.kind === 'house' ? paintHouse : paintFountain)(pen, box);
}
