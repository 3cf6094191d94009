// What lies flat: grass, forest floor, sand, water, roads and paving.
import { chanceAt, disc, oval, type Pen, polygon, slab } from './paint';
import { TILE, type Tile, type Land } from '../land';

export const COLOURS: Record<string, string> = {
  grass: '#79ad5b',
  forest: '#59914f',
  sand: '#dfcd96',
  water: '#3f8fbd',
  road: '#c4a674',
  town: '#b5ab98',
  dungeon: '#4a4558',
  tree: '#2f6b42',
  rock: '#858a8f',
  wall: '#666b76',
  house: '#b5573f',
  fountain: '#58b0d8',
};

/** Each is a stroke through its tiles, so that edges run smoothly and not in steps. */
const LAYERS: [materials: string[], colour: string, width: number][] = [
  [['forest', 'tree'], '#699f55', 7],
  [['forest', 'tree'], COLOURS.forest, 5],
  [['sand'], '#acbd78', 6.2],
  [['sand', 'water'], COLOURS.sand, 5.6],
  [['water'], '#cdeae6', 4.7],
  [['water'], '#69b7d1', 4.2],
  [['water'], COLOURS.water, 2.2],
  [['road'], '#a39a62', 4.9],
  [['road'], COLOURS.road, 4.2],
];

const NEIGHBOURS = [
  [1, 0],
  [1, 1],
  [0, 1],
  [-1, 1],
];

function paintLayer(
  pen: Pen,
  land: Land,
  tiles: Tile[],
  [materials, colour, width]: (typeof LAYERS)[0],
): void {
  const [lines, insides] = [new Path2D(), new Path2D()];
  for (const { x, y, material } of tiles) {
    if (!materials.includes(material)) continue;
    const near = NEIGHBOURS.map(([across, down]) => ({ x: x + across * TILE, y: y + down * TILE }));
    const like = near.map((at) => materials.includes(land.materialAt(at.x, at.y)));
    for (const end of [{ x: x + 0.01, y }, ...near.filter((_, index) => like[index])]) {
      lines.moveTo(x, y);
      lines.lineTo(end.x, end.y);
    }
    // A narrow stroke would leave holes between three or four like tiles.
    for (const [first, second] of [
      [0, 1],
      [1, 2],
      [0, 2],
      [2, 3],
    ]) {
      if (!like[first] || !like[second]) continue;
      insides.moveTo(x, y);
      insides.lineTo(near[first].x, near[first].y);
      insides.lineTo(near[second].x, near[second].y);
    }
  }
  pen.lineWidth = width;
  pen.strokeStyle = pen.fillStyle = colour;
  pen.stroke(lines);
  pen.fill(insides);
}

function paintPaving(pen: Pen, { x, y }: Tile, indoors: boolean): void {
  const chance = chanceAt(x, y);
  const stone = indoors ? 2 : 4 / 3;
  slab(pen, x - 2, y - 2, TILE, TILE, indoors ? '#332f3f' : '#a0977f');
  for (let down = -2; down < 1.9; down += stone) {
    for (let across = -2; across < 1.9; across += stone) {
      const colour = indoors
        ? `hsl(256 12% ${29 + chance() * 6}%)`
        : `hsl(40 19% ${65 + chance() * 6}%)`;
      slab(pen, x + across + 0.05, y + down + 0.05, stone - 0.1, stone - 0.1, colour, 0.22);
    }
  }
}

function paintDetail(pen: Pen, tile: Tile): void {
  const chance = chanceAt(tile.x, tile.y);
  for (let count = 0; count < 3; count++) {
    const [x, y, roll] = [tile.x + chance() * 3 - 1.5, tile.y + chance() * 3 - 1.5, chance()];
    if (tile.material === 'road' || tile.material === 'sand') {
      oval(pen, x, y, 0.1 + roll * 0.14, 0.09 + roll * 0.06, 'rgb(110 80 40 / 22%)');
    } else if (tile.material === 'forest' && roll < 0.1) {
      for (const [across, down] of [
        [-0.4, 0.1],
        [0.4, 0.1],
        [0, -0.2],
      ])
        disc(pen, x + across, y + down, 0.5, '#467f47');
    } else if (tile.material === 'grass' && roll < 0.07) {
      disc(pen, x, y, 0.2, ['#fff6e0', '#ffd95e', '#f5a3c0'][Math.floor(chance() * 3)]);
      disc(pen, x, y, 0.07, '#d98e2b');
    } else if ((tile.material === 'grass' || tile.material === 'forest') && roll < 0.55) {
      const blades = [
        -0.2, 0, -0.35, -0.4, -0.08, -0.15, 0, -0.55, 0.08, -0.15, 0.35, -0.4, 0.2, 0,
      ];
      polygon(
        pen,
        blades.map((part, index) => part + (index % 2 ? y : x)),
        'rgb(30 85 40 / 24%)',
      );
    }
  }
}

export function paintGround(pen: Pen, land: Land, tiles: Tile[]): void {
  for (const { x, y } of tiles) {
    const chance = chanceAt(y, x);
    const tint = chance() < 0.5 ? 'rgb(215 230 120 / 7%)' : 'rgb(30 100 60 / 5%)';
    oval(
      pen,
      x + chance() * 4 - 2,
      y + chance() * 4 - 2,
      2 + chance() * 3,
      1.5 + chance() * 2,
      tint,
    );
  }
  for (const layer of LAYERS) paintLayer(pen, land, tiles, layer);
  for (const tile of tiles) {
    const indoors = land.isIndoors;
    if (indoors || tile.material === 'town') paintPaving(pen, tile, indoors);
    else paintDetail(pen, tile);
  }
}
