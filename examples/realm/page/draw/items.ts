// Items, as they look on the ground and in the bag.
import type { ItemKind } from 'realm-schema';
import { disc, INK, oval, type Pen, polygon, slab } from './paint';

export function drawItem(pen: Pen, kind: ItemKind): void {
  pen.lineWidth = 0.08;
  if (kind === 'coin') {
    for (const [x, y] of [
      [0.18, 0.14],
      [-0.14, -0.08],
    ]) {
      disc(pen, x, y, 0.42, '#f6c744', '#8a5d12');
      disc(pen, x, y, 0.24, '#ffe488', '#d9a226');
    }
  } else if (kind === 'potion') {
    slab(pen, -0.15, -0.55, 0.3, 0.45, '#d5e8ee');
    slab(pen, -0.2, -0.68, 0.4, 0.2, '#a9743f', 0.06);
    disc(pen, 0, 0.17, 0.45, '#ea4b62', '#d5e8ee');
    oval(pen, -0.16, 0.04, 0.08, 0.13, '#ffc4cc');
  } else if (kind === 'gem') {
    polygon(pen, [-0.32, -0.42, 0.32, -0.42, 0.6, -0.1, 0, 0.6, -0.6, -0.1], '#b667f0', INK);
    polygon(pen, [-0.3, -0.38, 0.3, -0.38, 0.53, -0.1, -0.53, -0.1], '#dcadff');
    polygon(pen, [-0.2, -0.1, 0.2, -0.1, 0, 0.5], '#cb8afa');
  } else {
    polygon(
      pen,
      [0, -0.6, 0.5, -0.42, 0.45, 0.2, 0, 0.62, -0.45, 0.2, -0.5, -0.42],
      '#3d9be0',
      '#dff2ff',
    );
    polygon(pen, [0, -0.3, 0.2, -0.02, 0, 0.3, -0.2, -0.02], '#dff2ff');
  }
}
