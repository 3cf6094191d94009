// One area's zones, over its map and a heat map of its players. Instances are tiles along the bottom.
import { ask, type Cell, type Land, type Rectangle, type Shard, type Steering } from './api';

const instanceRow = 44;

export function isSameRegion(first: Shard, second: Shard): boolean {
  return first.role === 'zone' && second.role === 'zone' && first.area === second.area && first.region.join() === second.region.join();
}

export class WorldMap {
  #targets: { box: Rectangle; shard: Shard }[] = [];
  #shown: { name?: string; land?: Land } = {};

  constructor(
    readonly canvas: HTMLCanvasElement,
    onPick: (shard: number | undefined) => void,
  ) {
    canvas.onclick = ({ offsetX: x, offsetY: y }) =>
      onPick(this.#targets.find(({ box }) => x >= box[0] && y >= box[1] && x < box[2] && y < box[3])?.shard.id);
  }

  /** The name is empty for the open world. */
  draw(world: Steering, name: string, chosen: number | undefined): void {
    const { map, shards } = world;
    const area = world.areas.find((each) => each.name === name);
    const land = this.#landOf(name);
    const { canvas } = this;
    const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const open = shards.filter((shard) => !shard.closing);
    const instances = open.filter((shard) => shard.role === 'instance');
    const [left, top, right, bottom] = land?.bounds ?? map.bounds;
    const room = canvas.clientHeight - (instances.length ? instanceRow + 8 : 0);
    const scale = Math.min(canvas.clientWidth / (right - left), room / (bottom - top));
    const [width, height] = [(right - left) * scale, (bottom - top) * scale];
    const margin = (canvas.clientWidth - width) / 2;
    pen.fillStyle = '#0c1118';
    pen.fillRect(margin, 0, width, height);
    pen.fillStyle = '#2a3547';
    for (const [x, y, farX, farY, blocks] of land?.boxes ?? []) {
      if (blocks) pen.fillRect(margin + (x - left) * scale, (y - top) * scale, Math.max((farX - x) * scale, 1), Math.max((farY - y) * scale, 1));
    }
    pen.drawImage(heatOf(map.side, area?.cells ?? map.cells), margin, 0, width, height);

    this.#targets = [];
    const zones = open.filter((shard) => shard.role === 'zone' && (shard.area ?? '') === name);
    const sharer = zones.length ? undefined : open.find(({ id }) => id === area?.shared_shard);
    if (sharer) this.#outline(pen, [margin, 0, margin + width, height], [sharer], chosen);
    for (const shard of zones) {
      const replicas = open.filter((other) => isSameRegion(shard, other));
      const box = shard.region.map((edge, n) => (n % 2 ? (edge - top) * scale : margin + (edge - left) * scale));
      if (replicas[0] === shard) this.#outline(pen, box as Rectangle, replicas, chosen);
    }
    const step = Math.min(110, width / instances.length);
    for (const [n, shard] of instances.entries()) {
      this.#outline(pen, [margin + n * step, room + 8, margin + (n + 1) * step - 4, room + 8 + instanceRow], [shard], chosen);
    }
  }

  /** Undefined until it has come. */
  #landOf(name: string): Land | undefined {
    if (this.#shown.name === name) return this.#shown.land;
    const shown: { name?: string; land?: Land } = (this.#shown = { name });
    ask<Land>(`admin/boxes?area=${encodeURIComponent(name)}`).then(
      (land) => (shown.land = land),
      () => (shown.name = undefined),
    );
    return undefined;
  }

  #outline(pen: CanvasRenderingContext2D, box: Rectangle, replicas: Shard[], chosen: number | undefined): void {
    const [x, y, width, height] = [box[0], box[1], box[2] - box[0], box[3] - box[1]];
    const [shard] = replicas;
    const load = Math.max(...replicas.map((each) => each.load));
    const isChosen = replicas.some(({ id }) => id === chosen);
    this.#targets.push({ box, shard });
    pen.strokeStyle = isChosen ? 'white' : load > 1 ? '#f2685b' : '#6ea8ff';
    pen.lineWidth = isChosen ? 2 : 1;
    for (let ring = 0; ring < Math.min(replicas.length, 4); ring++) {
      pen.strokeRect(x + 1 + 3 * ring, y + 1 + 3 * ring, width - 2 - 6 * ring, height - 2 - 6 * ring);
    }
    const players = replicas.reduce((sum, each) => sum + each.players, 0);
    const name = `${shard.role === 'instance' ? 'Instances' : shard.area === '*' ? 'Shared zone' : 'Zone'} ${shard.id}${replicas.length > 1 ? ` ×${replicas.length}` : ''}`;
    pen.font = '12px system-ui';
    for (const [line, text] of [name, `${players} · ${Math.round(100 * load)}%`].entries()) {
      pen.fillStyle = line ? '#b5c1d4' : 'white';
      if (pen.measureText(text).width + 16 < width && 24 + 15 * line < height) pen.fillText(text, x + 11, y + 20 + 15 * line);
    }
  }
}

/** A pixel for each cell. Other entities show faintly under the players. */
function heatOf(side: number, cells: Cell[]): HTMLCanvasElement {
  const picture = Object.assign(document.createElement('canvas'), { width: side, height: side });
  const pen = picture.getContext('2d') as CanvasRenderingContext2D;
  const most = Math.max(4, ...cells.map((cell) => cell[2]));
  for (const [column, row, players] of cells) {
    const heat = Math.log1p(players) / Math.log1p(most);
    pen.fillStyle = players ? `hsl(${280 + 130 * heat} 90% ${35 + 30 * heat}% / ${0.45 + 0.55 * heat})` : '#6ea8ff22';
    pen.fillRect(column, row, 1, 1);
  }
  return picture;
}
