// The meadow. It follows from the coordinates alone, so every player sees the same without a word.
import type { State } from './peer';

const TILES_PER_VIEW = 8;

function noise(column: number, row: number, salt: number): number {
  const mixed = Math.imul(column + 1, 0x9e3779b1) ^ Math.imul(row + 1, 0x85ebca6b) ^ Math.imul(salt, 0x27d4eb2f);
  const again = Math.imul(mixed ^ (mixed >>> 15), 0xc2b2ae35);
  return ((again ^ (again >>> 13)) >>> 0) / 2 ** 32;
}

export function fillCircle(pen: CanvasRenderingContext2D, x: number, y: number, radius: number, colour: string): void {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

/** `pen` is in metres, and `bounds` is what the screen shows of them. */
export function drawGround(pen: CanvasRenderingContext2D, state: State, bounds: DOMRect): void {
  const tile = state.view / TILES_PER_VIEW;
  const [left, top] = [bounds.left, bounds.top].map((edge) => Math.max(0, Math.floor(edge / tile)));
  const [right, bottom] = [bounds.right, bounds.bottom].map((edge) => Math.min(state.world_size, edge) / tile);
  for (let row = top; row < bottom; row++) {
    for (let column = left; column < right; column++) {
      pen.fillStyle = `hsl(152 27% ${21 + 2 * noise(column, row, 0)}%)`;
      pen.fillRect(column * tile, row * tile, tile * 1.03, tile * 1.03);
      const growth = noise(column, row, 1);
      const x = (column + 0.3 + 0.4 * noise(column, row, 2)) * tile;
      const y = (row + 0.3 + 0.4 * noise(column, row, 3)) * tile;
      if (growth < 0.06) {
        fillCircle(pen, x, y, tile * 0.28, '#1d3b2e');
        fillCircle(pen, x - tile * 0.05, y - tile * 0.06, tile * 0.2, '#346049');
      } else if (growth < 0.16) {
        fillCircle(pen, x, y, tile * 0.035, '#c9d69a80');
      }
    }
  }
}
