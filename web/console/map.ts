// Zones over a heat map of the players. Instances are tiles along the bottom.
import type { Rectangle, Shard, Steering } from './api';

const instanceRow = 44;

export function isSameRegion(first: Shard, second: Shard): boolean {
  return first.role === 'zone' && second.role === 'zone' && first.region.join() === second.region.join();
}

export class WorldMap {
  #targets: { box: Rectangle; shard: Shard }[] = [];

  constructor(
    readonly canvas: HTMLCanvasElement,
    onPick: (shard: number | undefined) => void,
  ) {
    canvas.onclick = ({ offsetX: x, offsetY: y }) =>
      onPick(this.#targets.find(({ box }) => x >= box[0] && y >= box[1] && x < box[2] && y < box[3])?.shard.id);
  }

  draw({ map, shards }: Steering, chosen: number | undefined): void {
    const { canvas } = this;
    const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    pen.scale(devicePixelRatio, devicePixelRatio);
    const open = shards.filter((shard) => !shard.closing);
    const instances = open.filter((shard) => shard.role === 'instance');
    const [left, top, right, bottom] = map.bounds;
    const room = canvas.clientHeight - (instances.length ? instanceRow + 8 : 0);
    const scale = Math.min(canvas.clientWidth / (right - left), room / (bottom - top));
    const [width, height] = [(right - left) * scale, (bottom - top) * scale];
    const margin = (canvas.clientWidth - width) / 2;
    pen.fillStyle = '#0c1118';
    pen.fillRect(margin, 0, width, height);
    pen.drawImage(heatOf(map), margin, 0, width, height);

    this.#targets = [];
    for (const shard of open.filter(({ role }) => role === 'zone')) {
      const replicas = open.filter((other) => isSameRegion(shard, other));
      const box = shard.region.map((edge, n) => (n % 2 ? (edge - top) * scale : margin + (edge - left) * scale));
      if (replicas[0] === shard) this.#outline(pen, box as Rectangle, replicas, chosen);
    }
    const step = Math.min(110, width / instances.length);
    for (const [n, shard] of instances.entries()) {
      this.#outline(pen, [margin + n * step, room + 8, margin + (n + 1) * step - 4, room + 8 + instanceRow], [shard], chosen);
    }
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
    const name = `${shard.role === 'zone' ? 'Zone' : 'Instance'} ${shard.id}${replicas.length > 1 ? ` ×${replicas.length}` : ''}`;
    pen.font = '12px system-ui';
    for (const [line, text] of [name, `${players} · ${Math.round(100 * load)}%`].entries()) {
      pen.fillStyle = line ? '#b5c1d4' : 'white';
      if (pen.measureText(text).width + 16 < width && 24 + 15 * line < height) pen.fillText(text, x + 11, y + 20 + 15 * line);
    }
  }
}

/** A pixel for each cell. Other entities show faintly under the players. */
function heatOf({ side, cells }: Steering['map']): HTMLCanvasElement {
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
