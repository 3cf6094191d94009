// The land, painted once in square pieces that each frame only copies.
import type { Point } from '../realm';
import type { Camera } from './camera';
import { COLOURS, paintGround } from './ground';
import { chanceAt, disc, type Pen, penOf } from './paint';
import { paintScenery } from './scenery';
import type { Area, Land } from '../land';

const PIECE_METRES = 16;
/** How far what is painted for a tile can reach beyond it. */
const OVERHANG_METRES = 8;
const KEPT_PIECES = 100;

function piecesOver({ min, max }: Area): Point[] {
  const corners = [];
  for (let y = Math.floor(min.y / PIECE_METRES) * PIECE_METRES; y < max.y; y += PIECE_METRES) {
    for (let x = Math.floor(min.x / PIECE_METRES) * PIECE_METRES; x < max.x; x += PIECE_METRES)
      corners.push({ x, y });
  }
  return corners;
}

export class Terrain {
  /** The least recently drawn comes first. */
  private readonly pieces = new Map<string, HTMLCanvasElement>();

  constructor(
    readonly land: Land,
    readonly pixelsAMetre: number,
  ) {}

  draw(pen: Pen, camera: Camera, seconds: number): void {
    pen.resetTransform();
    for (const corner of piecesOver(camera.area())) {
      const { x, y } = camera.toCanvas(corner);
      pen.drawImage(this.pieceAt(corner), x, y);
    }
    // One piece a frame is painted before it is needed, so that walking never stutters.
    const next = piecesOver(camera.area(8)).find(({ x, y }) => !this.pieces.has(`${x} ${y}`));
    if (next) this.pieceAt(next);
    camera.aim(pen);
    this.drawRipples(pen, camera.area(), seconds);
  }

  private pieceAt({ x, y }: Point): HTMLCanvasElement {
    const key = `${x} ${y}`;
    const piece = this.pieces.get(key) ?? this.paint(x, y);
    this.pieces.delete(key);
    this.pieces.set(key, piece);
    const [oldest] = this.pieces.keys();
    if (this.pieces.size > KEPT_PIECES) this.pieces.delete(oldest);
    return piece;
  }

  private paint(x: number, y: number): HTMLCanvasElement {
    const scale = this.pixelsAMetre;
    const pen = penOf(PIECE_METRES * scale, PIECE_METRES * scale);
    pen.setTransform(scale, 0, 0, scale, -x * scale, -y * scale);
    pen.lineJoin = pen.lineCap = 'round';
    pen.fillStyle = COLOURS.grass;
    pen.fillRect(x, y, PIECE_METRES, PIECE_METRES);
    const tiles = this.land.within({
      min: { x: x - OVERHANG_METRES, y: y - OVERHANG_METRES },
      max: { x: x + PIECE_METRES + OVERHANG_METRES, y: y + PIECE_METRES + OVERHANG_METRES },
    });
    paintGround(pen, this.land, tiles);
    paintScenery(pen, this.land, tiles);
    return pen.canvas;
  }

  private drawRipples(pen: Pen, area: Area, seconds: number): void {
    pen.fillStyle = '#e4f6ff';
    for (const { x, y, material } of this.land.within(area)) {
      if (material !== 'water') continue;
      const chance = chanceAt(x, y);
      const phase = seconds * 1.2 + chance() * 7;
      pen.globalAlpha = Math.max(0, Math.sin(phase)) * 0.45;
      pen.fillRect(x - 1.2 + chance() - Math.cos(phase) * 0.4, y - 1.2 + chance() * 2.4, 1.2, 0.12);
    }
    pen.lineWidth = 0.12;
    for (const { min, max, kind } of this.land.buildings) {
      for (let ring = 0; kind === 'fountain' && ring < 3; ring++) {
        const spread = (seconds * 0.35 + ring / 3) % 1;
        pen.globalAlpha = (1 - spread) * 0.8;
        disc(pen, (min.x + max.x) / 2, (min.y + max.y) / 2, 1.3 + spread * 2, '', '#e4f6ff');
      }
    }
    pen.globalAlpha = 1;
  }
}
