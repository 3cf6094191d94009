// Darkness, with holes where there is light. It is worked out on a small canvas and stretched.
import type { Point } from '../realm';
import type { Camera } from './camera';
import { glow, type Pen, penOf, stamp } from './paint';

export type Light = Point & { reach: number };

const WIDTH_PIXELS = 160;

const hole = glow('0 0 0');

export class Night {
  private readonly mask = penOf(WIDTH_PIXELS, WIDTH_PIXELS);

  draw(pen: Pen, camera: Camera, darkness: number, lights: Light[]): void {
    const { mask } = this;
    const zoom = WIDTH_PIXELS / pen.canvas.width;
    mask.canvas.height = Math.ceil(pen.canvas.height * zoom); // Also clears and resets it.
    // Dusk and dawn are rosy, and the dead of night is blue.
    const rose = 1 - darkness;
    mask.fillStyle = `rgb(${8 + 190 * rose} ${14 + 50 * rose} 48 / ${0.76 * darkness})`;
    mask.fillRect(0, 0, WIDTH_PIXELS, mask.canvas.height);
    camera.aim(mask, zoom);
    mask.globalCompositeOperation = 'destination-out';
    mask.globalAlpha = 0.75;
    for (const { x, y, reach } of lights) stamp(mask, hole, x, y, reach);
    pen.resetTransform();
    pen.drawImage(mask.canvas, 0, 0, pen.canvas.width, mask.canvas.height / zoom);
  }
}
