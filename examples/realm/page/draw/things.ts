// Lairs, gates, loot, bolts and markers.
import type { ItemKind, MonsterKind } from 'realm-schema';
import type { Pose } from 'throng';
import type { Point } from '../realm';
import { drawItem } from './items';
import {
  cached,
  chanceAt,
  disc,
  glow,
  INK,
  oval,
  type Pen,
  polygon,
  slab,
  sprite,
  stamp,
  TURN,
} from './paint';

const LAIR_COLOURS: Record<MonsterKind, string> = {
  slime: '#2fae86',
  wolf: '#39404f',
  ogre: '#c4502b',
};

const lairOf = cached((kind: MonsterKind) =>
  sprite(4, (pen) => {
    const chance = chanceAt(kind.length, 1);
    oval(pen, 0, 0, 3.9, 3.2, 'rgb(70 48 30 / 35%)');
    oval(pen, 0, 0, 2.5, 1.9, '#3b2d25');
    oval(pen, 0, 0.2, 1.9, 1.35, LAIR_COLOURS[kind]);
    oval(pen, 0, 0.3, 1.2, 0.8, 'rgb(10 10 15 / 60%)');
    for (let stone = 0; stone < 12; stone++) {
      const [x, y] = [Math.cos((stone * TURN) / 12) * 2.6, Math.sin((stone * TURN) / 12) * 2];
      if (kind !== 'slime' && stone % 2)
        polygon(pen, [x - 0.25, y, x * 0.9, y - 1.1, x + 0.25, y], '#f0e8d2', INK);
      else oval(pen, x, y, 0.4 + chance() * 0.2, 0.3 + chance() * 0.15, '#8b8f96', INK);
    }
  }),
);

export function drawLair(pen: Pen, kind: MonsterKind, { x, y }: Point): void {
  stamp(pen, lairOf(kind), x, y);
}

const gateGlows = { in: glow('190 110 255'), out: glow('120 225 255') };

export function drawGate(pen: Pen, leadsOut: boolean, { x, y }: Point, seconds: number): void {
  stamp(pen, gateGlows[leadsOut ? 'out' : 'in'], x, y, 5 + Math.sin(seconds * 2) * 0.4);
  pen.lineWidth = 0.5;
  disc(pen, x, y, 2.4, leadsOut ? '#12395c' : '#2b1450', '#c9c4d6');
  pen.lineWidth = 0.2;
  pen.strokeStyle = leadsOut ? '#a9ecff' : '#dcb0ff';
  for (let arm = 0; arm < 6; arm++) {
    const angle = seconds * (3.2 - arm * 0.4) + arm * 2.1;
    pen.beginPath();
    pen.arc(x, y, 0.35 + arm * 0.3, angle, angle + 2.2);
    pen.stroke();
  }
}

const warmGlow = glow('255 214 120');

const lootOf = cached((kind: ItemKind) =>
  sprite(1.3, (pen) => {
    pen.globalAlpha = 0.6;
    stamp(pen, warmGlow, 0, 0, 1.3);
    pen.globalAlpha = 1;
    drawItem(pen, kind);
  }),
);

export function drawLoot(pen: Pen, kind: ItemKind, { x, y }: Point, seconds: number): void {
  stamp(pen, lootOf(kind), x, y + Math.sin(seconds * 3 + x) * 0.12);
}

const boltOf = cached((own: boolean) =>
  sprite(4, (pen) => {
    const rgb = own ? '110 215 255' : '255 150 60';
    polygon(pen, [0, -0.24, 0, 0.24, -4, 0], `rgb(${rgb} / 60%)`);
    stamp(pen, glow(rgb), 0, 0, 0.7);
    disc(pen, 0, 0, 0.2, '#fffbe8');
  }),
);

export function drawBolt(pen: Pen, own: boolean, { x, y, facing }: Pose): void {
  pen.save();
  pen.translate(x, y);
  pen.rotate(facing);
  stamp(pen, boltOf(own), 0, 0);
  pen.restore();
}

export function drawMarker(pen: Pen, { x, y }: Point, seconds: number): void {
  const spread = seconds % 1;
  pen.lineWidth = 0.15;
  oval(pen, x, y, 0.4 + spread * 1.6, 0.25 + spread, '', `rgb(255 111 177 / ${1 - spread})`);
  polygon(pen, [x, y, x, y - 2.6], '', INK);
  polygon(pen, [x, y - 2.6, x + 1.5, y - 2.05, x, y - 1.5], '#ff6fb1', INK);
}

export function drawDoor(pen: Pen, { min, max }: { min: Point; max: Point }): void {
  const width = (max.x - min.x) / 4;
  for (let plank = 0; plank < 4; plank++) slab(pen, min.x + plank * width, min.y, width - 0.08, max.y - min.y, '#7a5636');
  for (const y of [min.y + 0.7, max.y - 1.1]) slab(pen, min.x, y, max.x - min.x, 0.4, '#6ff0d0');
}
