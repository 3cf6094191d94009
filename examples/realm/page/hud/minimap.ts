// The whole land, with what the player can see of its people, and the party wherever it is.
import type { Geometry } from 'throng';
import { COLOURS } from '../draw/ground';
import { disc, GOLD, MATE, type Pen, penOf, polygon } from '../draw/paint';
import { ownJournal } from '../journal';
import { ownHero, ownParty, type Point, type Realm } from '../realm';
import { byId } from './dom';

const MARKS: Record<string, string> = {
  slime: '#b8f27c',
  wolf: '#d5dbe6',
  ogre: '#ff8d5c',
  gate: '#d79bff',
};

/** Makes a pen draw in metres. */
function fit(pen: Pen, { bounds: { min, max } }: Geometry): void {
  const scale = pen.canvas.width / Math.max(max.x - min.x, max.y - min.y);
  pen.setTransform(scale, 0, 0, scale, -min.x * scale, -min.y * scale);
}

function paintLand(geometry: Geometry, size: number): HTMLCanvasElement {
  const pen = penOf(size, size);
  pen.fillStyle = COLOURS.grass;
  pen.fillRect(0, 0, size, size);
  fit(pen, geometry);
  for (const { min, max, material } of geometry.boxes) {
    pen.fillStyle = COLOURS[material] ?? 'transparent';
    pen.fillRect(min.x, min.y, max.x - min.x + 0.6, max.y - min.y + 0.6);
  }
  for (const { min, material } of geometry.boxes) {
    if (MARKS[material]) dot(pen, { x: min.x + 2, y: min.y + 2 }, 5, MARKS[material]);
  }
  return pen.canvas;
}

function dot(pen: Pen, { x, y }: Point, radius: number, colour: string): void {
  disc(pen, x, y, radius + 2.5, '#141c26');
  disc(pen, x, y, radius, colour);
}

function drawPeople(pen: Pen, realm: Realm): void {
  for (const [type, colour] of [
    ['hero', '#fff'],
    ['monster', '#e8453c'],
  ] as const) {
    pen.fillStyle = colour;
    for (const entity of realm.all(type)) {
      const { x, y } = entity.poseAt(realm.tick);
      pen.fillRect(x - 1.8, y - 1.8, 3.6, 3.6);
    }
  }
  const { entries = [], leads = [] } = ownJournal(realm) ?? {};
  for (const { x, y } of [...entries.map(({ goal }) => goal), ...leads].map(({ at }) => at)) {
    pen.lineWidth = 3;
    polygon(pen, [x, y - 14, x + 11, y, x, y + 14, x - 11, y], GOLD, '#141c26');
  }
  const party = ownParty(realm)?.fields;
  for (const { x, y } of party?.markers.values() ?? []) {
    pen.lineWidth = 3;
    polygon(pen, [x, y, x - 10, y - 22, x + 10, y - 22], '#ff6fb1', '#141c26');
  }
  for (const [id, mate] of party?.mates ?? []) {
    if (id !== realm.avatar) dot(pen, realm.get('hero', id)?.fields.position ?? mate.at, 6, MATE);
  }
  const own = ownHero(realm);
  if (own) dot(pen, own.fields.position, 7, GOLD);
}

export function startMinimap(realm: Realm): () => void {
  const canvas = byId<HTMLCanvasElement>('minimap');
  const pen = canvas.getContext('2d') as Pen;
  let land: { of: Geometry; image: HTMLCanvasElement } | undefined;

  canvas.addEventListener('click', ({ offsetX, offsetY }) => {
    const zoom = canvas.width / canvas.clientWidth;
    const { x, y } = pen
      .getTransform()
      .inverse()
      .transformPoint({ x: offsetX * zoom, y: offsetY * zoom });
    realm.send('mark', { at: { x, y } });
  });

  return () => {
    const { geometry } = realm;
    if (!geometry) return;
    if (land?.of !== geometry) land = { of: geometry, image: paintLand(geometry, canvas.width) };
    pen.resetTransform();
    pen.drawImage(land.image, 0, 0);
    fit(pen, geometry);
    drawPeople(pen, realm);
  };
}
