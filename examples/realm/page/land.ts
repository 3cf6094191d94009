// The map of the hero's area, read from the files that Tiled saves.
import type { Point, Realm } from './realm';

/** In metres, as in world.yaml. */
export const TILE = 4;

export type Area = { min: Point; max: Point };

/** `x` and `y` are its middle. */
export type Tile = Point & { material: string };

/** An object of the map. Its `kind` is its class, or for a lair its monster. */
export type Place = Area & { name: string; kind: string };

type TiledObject = Point & {
  name: string;
  type: string;
  width: number;
  height: number;
  properties?: { name: string; value: string }[];
};

type TiledMap = {
  width: number;
  height: number;
  tilewidth: number;
  tilesets: { firstgid: number; source: string }[];
  layers: { data?: number[]; objects?: TiledObject[] }[];
};

type Tileset = { tiles: { id: number; type: string }[] };

/** The other bits of a tile's number say how it is flipped. */
const TILE_BITS = 0x0fffffff;
const RETRY_MS = 1000;

export class Land {
  readonly bounds: Area;
  readonly places: Place[];
  /** These are drawn whole, and not tile by tile. */
  readonly buildings: Place[];
  private readonly materials: string[] = [];

  constructor(
    private readonly map: TiledMap,
    { tiles }: Tileset,
    readonly isIndoors: boolean,
  ) {
    const metres = (x: number, y: number): Point => ({ x: (x / map.tilewidth) * TILE, y: (y / map.tilewidth) * TILE });
    const names = new Map(tiles.map(({ id, type }) => [id + map.tilesets[0].firstgid, type]));
    for (const { data = [] } of map.layers)
      data.forEach((number, index) => (this.materials[index] = names.get(number & TILE_BITS) ?? this.materials[index]));
    this.bounds = { min: { x: 0, y: 0 }, max: { x: map.width * TILE, y: map.height * TILE } };
    this.places = map.layers
      .flatMap(({ objects = [] }) => objects)
      .map(({ name, type, x, y, width, height, properties }) => ({
        name,
        kind: properties?.find((each) => each.name === 'monster')?.value ?? type,
        min: metres(x, y),
        max: metres(x + width, y + height),
      }));
    this.buildings = this.places.filter(({ kind }) => kind === 'house' || kind === 'fountain');
  }

  /** The land ends in deep water, and the dungeon in stone. */
  materialAt(x: number, y: number): string {
    const { max } = this.bounds;
    if (x < 0 || y < 0 || x >= max.x || y >= max.y) return this.isIndoors ? 'wall' : 'water';
    return this.materials[Math.floor(y / TILE) * this.map.width + Math.floor(x / TILE)] ?? 'grass';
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
}

async function get<Answer>(url: URL): Promise<Answer> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.json();
}

async function load(area: string): Promise<Land> {
  const { url } = await get<{ url: string }>(new URL(`/v1/map?area=${area}`, location.href));
  const file = new URL(url, location.href);
  const map = await get<TiledMap>(file);
  return new Land(map, await get(new URL(map.tilesets[0].source, file)), area !== '');
}

const lands = new Map<string, Land | undefined>();

/** Undefined until it has come. */
export function landOf({ area }: Realm): Land | undefined {
  if (!lands.has(area)) {
    lands.set(area, undefined);
    load(area).then(
      (land) => lands.set(area, land),
      () => setTimeout(() => lands.delete(area), RETRY_MS),
    );
  }
  return lands.get(area);
}
