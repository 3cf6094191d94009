// Hubs and camps, and the marks that show where the player's quests lead.
import type { Camp, MonsterKind } from 'realm-schema';
import { hasBusinessAt, ownJournal } from '../journal';
import type { Point, Realm } from '../realm';
import type { Labels } from './labels';
import { HEIGHTS } from './monsters';
import { cached, glow, GOLD, INK, oval, type Pen, polygon, SHADOW, slab, sprite, stamp } from './paint';

const BANNERS: Record<MonsterKind, string> = { slime: '#2fae86', wolf: '#59627a', ogre: '#c4502b' };
const TENTS = [
  [-3.6, -0.6],
  [3.5, -0.2],
  [0, -2.8],
];

const noticeBoard = sprite(3, (pen) => {
  oval(pen, 0, 1.3, 2.3, 0.5, SHADOW);
  for (const x of [-1.6, 1.3]) slab(pen, x, -1.6, 0.3, 2.9, '#5b3f28');
  polygon(pen, [-1.8, -1.7, 1.8, -1.7, 1.8, 0.5, -1.8, 0.5], '#8a6340', INK);
  polygon(pen, [-2.2, -1.6, -1.7, -2.4, 1.7, -2.4, 2.2, -1.6], '#b5483a', INK);
  for (const [x, y] of [
    [-1.45, -1.3],
    [-0.4, -1.05],
    [0.65, -1.35],
  ]) {
    slab(pen, x, y, 0.85, 1.2, '#f4ecd6');
    for (const line of [0.3, 0.55, 0.8]) slab(pen, x + 0.15, y + line, 0.55, 0.07, '#7d7360');
  }
});

function drawFireplace(pen: Pen, ground: string): void {
  oval(pen, 0, 0, 6.6, 4.6, ground);
  for (let angle = 0; angle < 6.2; angle += 0.7)
    oval(pen, Math.cos(angle), 1.2 + Math.sin(angle) * 0.7, 0.3, 0.24, '#8b8f96', INK);
}

const tentsOf = cached((kind: MonsterKind) =>
  sprite(7, (pen) => {
    drawFireplace(pen, 'rgb(96 68 40 / 45%)');
    for (const [x, y] of TENTS) {
      oval(pen, x, y + 1, 2.1, 0.45, SHADOW);
      polygon(pen, [x - 1.9, y + 1, x, y - 1.7, x + 1.9, y + 1], '#c9b088', INK);
      polygon(pen, [x - 0.6, y + 1, x, y - 0.5, x + 0.6, y + 1], '#33271d');
      polygon(pen, [x, y - 1.7, x, y - 2.8, x + 1.1, y - 2.45, x, y - 2.1], BANNERS[kind], INK);
    }
    polygon(pen, [-0.55, 1.4, -0.3, 0.5, 0, 0.8, 0.15, 0, 0.55, 1.4], '#ff9a3c');
  }),
);

const ruins = sprite(7, (pen) => {
  drawFireplace(pen, 'rgb(50 48 46 / 32%)');
  for (const [x, y] of TENTS) {
    polygon(pen, [x - 1.8, y + 1, x - 0.7, y + 0.2, x + 0.4, y + 0.6, x + 1.7, y + 1], '#77705f', INK);
    polygon(pen, [x - 0.9, y + 1, x + 0.7, y - 0.7, x + 0.9, y - 0.55], '#3d332a', INK);
  }
  polygon(pen, [0, 1.2, 0, -2.2], '', INK);
  polygon(pen, [0, -2.2, 1.7, -1.65, 0, -1.1], GOLD, INK);
});

const fireGlow = glow('255 170 70');

function drawPointer(pen: Pen, { x, y }: Point, size: number, seconds: number): void {
  const tip = y + Math.sin(seconds * 4) * 0.15;
  pen.lineWidth = 0.1;
  polygon(pen, [x, tip, x - size * 0.6, tip - size, x + size * 0.6, tip - size], GOLD, INK);
}

export function drawCamps(pen: Pen, realm: Realm, seconds: number): void {
  for (const { fields } of realm.all('camp')) {
    const { x, y } = fields.position;
    if (fields.state === 'empty') continue;
    stamp(pen, fields.state === 'defeated' ? ruins : tentsOf(fields.kind), x, y);
    if (fields.state !== 'defeated') stamp(pen, fireGlow, x, y + 1, 0.9 + Math.sin(seconds * 9) * 0.1);
  }
  for (const { fields } of realm.all('hub'))
    stamp(pen, noticeBoard, fields.position.x, fields.position.y);
}

/** Over the hubs that have business with the player, and the monsters that count for a quest. */
export function drawQuestMarks(pen: Pen, realm: Realm, tick: number, seconds: number): void {
  const journal = ownJournal(realm);
  for (const { fields } of realm.all('hub')) {
    const { x, y } = fields.position;
    if (hasBusinessAt(journal, fields.position)) drawPointer(pen, { x, y: y - 3.9 }, 1.3, seconds);
  }
  for (const monster of realm.all('monster')) {
    const { camp, species } = monster.fields;
    if (!camp || !journal?.entries.some((entry) => entry.camp === camp)) continue;
    const { x, y } = monster.poseAt(tick);
    drawPointer(pen, { x, y: y - HEIGHTS[species] - 0.4 }, 0.7, seconds);
  }
}

function captionOf({ state, mobs, strength }: Camp): string {
  return state === 'defeated' ? `Cleared of ${mobs}` : `Camp of ${mobs} · strength ${strength}`;
}

export function labelCamps(labels: Labels, realm: Realm): void {
  for (const { fields } of realm.all('hub')) {
    const { x, y } = fields.position;
    labels.name({ x, y: y - 2.5 }, fields.name.replace(/^the /, ''), GOLD);
  }
  for (const { fields } of realm.all('camp')) {
    const { x, y } = fields.position;
    if (fields.state !== 'empty') labels.name({ x, y: y + 4.4 }, captionOf(fields), '#ffd9b0');
  }
}
