// The three kinds of monster.
import type { MonsterKind } from 'realm-schema';
import type { Pose } from 'throng';
import { disc, INK, oval, type Pen, polygon, SHADOW, slab, sprite, stamp } from './paint';

/** Each looks to the right. */
const FIGURES: Record<MonsterKind, HTMLCanvasElement> = {
  slime: sprite(1.4, (pen) => {
    oval(pen, 0, 0.7, 1.15, 0.35, SHADOW);
    oval(pen, 0, 0.05, 1.1, 0.85, '#52e0b0', '#156b57');
    oval(pen, -0.45, -0.4, 0.28, 0.15, '#d4fff0');
    for (const x of [0.1, 0.6]) oval(pen, x, -0.02, 0.1, 0.18, INK);
    oval(pen, 0.35, 0.38, 0.16, 0.08, '#156b57');
  }),
  wolf: sprite(2, (pen) => {
    oval(pen, 0, 0.85, 1.3, 0.3, SHADOW);
    for (const x of [-0.85, -0.5, 0.3, 0.62]) slab(pen, x, 0.1, 0.24, 0.8, '#434a59', 0.1);
    polygon(pen, [-0.85, -0.25, -1.8, -0.7, -1.5, 0, -0.9, 0.15], '#8d96a8', INK);
    oval(pen, -0.05, -0.05, 1.02, 0.52, '#727b8e', INK);
    polygon(
      pen,
      [0.5, -0.5, 0.62, -1.25, 0.95, -0.85, 1.2, -0.8, 1.8, -0.4, 1.65, -0.12, 0.85, 0.1],
      '#a3acbd',
      INK,
    );
    disc(pen, 1.15, -0.52, 0.1, '#ff4538');
    disc(pen, 1.76, -0.38, 0.1, INK);
  }),
  ogre: sprite(2.6, (pen) => {
    oval(pen, 0, 1.35, 1.6, 0.45, SHADOW);
    for (const x of [-0.55, 0.55]) oval(pen, x, 1.15, 0.45, 0.35, '#a8623c', INK);
    polygon(pen, [1.25, 0.6, 1.55, -1.5, 2.25, -1.65, 2.35, -1, 1.55, 0.65], '#6b4a2f', INK);
    oval(pen, 0, 0, 1.3, 1.2, '#c97b4a', INK);
    oval(pen, 0.1, 0.15, 0.75, 0.6, '#e0a070');
    polygon(pen, [-1.05, 0.6, 1.05, 0.6, 0.5, 1.15, 0, 0.95, -0.5, 1.15], '#54402e', INK);
    for (const x of [-1.3, 1.35]) disc(pen, x, 0.2, 0.42, '#c97b4a', INK);
    for (const side of [-1, 1])
      polygon(
        pen,
        [0.15 + side * 0.3, -1.7, 0.15 + side * 0.85, -2.2, 0.15 + side * 0.68, -1.35],
        '#f4ecd6',
        INK,
      );
    oval(pen, 0.15, -1.15, 0.75, 0.66, '#d68a57', INK);
    for (const x of [0, 0.55]) {
      disc(pen, x, -1.28, 0.11, INK);
      polygon(pen, [x - 0.12, -0.72, x, -1.05, x + 0.12, -0.72], '#fff');
    }
  }),
};

/** How far above its middle a monster's health bar goes. */
export const HEIGHTS: Record<MonsterKind, number> = { slime: 1.3, wolf: 1.6, ogre: 2.6 };

export function drawMonster(
  pen: Pen,
  kind: MonsterKind,
  pose: Pose,
  bounce: number,
  seconds: number,
): void {
  const squash = kind === 'slime' ? 1 + Math.sin(seconds * 6 + pose.x) * 0.08 : 1;
  pen.save();
  pen.translate(pose.x, pose.y - bounce);
  pen.scale(Math.cos(pose.facing) < 0 ? -squash : squash, 1 / squash);
  stamp(pen, FIGURES[kind], 0, 0);
  pen.restore();
}
