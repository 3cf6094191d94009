// The whole world in small, with the few peers that this one knows.
import { fillCircle } from './ground';
import { colourOf, type State } from './peer';

export function drawAtlas(canvas: HTMLCanvasElement, state: State): void {
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  const scale = canvas.width / state.world_size;
  pen.fillStyle = '#223c32';
  pen.fillRect(0, 0, canvas.width, canvas.height);
  for (const { id, x, y } of state.nearby) fillCircle(pen, x * scale, y * scale, 4, colourOf(id));
  fillCircle(pen, state.x * scale, state.y * scale, 7, 'white');
  fillCircle(pen, state.x * scale, state.y * scale, 4, colourOf(state.id));
}
