// The whole land, with what the player can see of its people, and the party wherever it is.
import { COLOURS } from '../draw/ground';
import { disc, GOLD, MATE, type Pen, penOf, polygon, slab } from '../draw/paint';
import { ownJournal } from '../journal';
import { type Land, landOf, TILE } from '../land';
import { ownHero, ownParty, type Point, type Realm } from '../realm';
import { byId } from './dom';

const MARKS: Record<string, string> = {
  slime: '#b8f27c',
  wolf: '#d5dbe6',
  ogre: '#ff8d5c',
  gate: '#d79bff',
};

/** Makes a pen draw in metres. */
function fit(pen: Pen, { bounds: { max } }: Land): void {
  const scale = pen.canvas.width / Math.max(max.x, max.y);
  pen.setTransform(scale, 0, 0, scale, 0, 0);
}

function paintLand(land: Land, size: number): HTMLCanvasElement {
  const pen = penOf(size, size);
  fit(pen, land);
  for (const { x, y, material } of land.within(land.bounds))
    slab(pen, x - TILE / 2, y - TILE / 2, TILE + 1, TILE + 1, COLOURS[material]);
  for (const { min, max, kind } of land.buildings) slab(pen, min.x, min.y, max.x - min.x, max.y - min.y, COLOURS[kind]);
  for (const { min, kind } of land.places) if (MARKS[kind]) dot(pen, min, 5, MARKS[kind]);
  return pen.canvas;
}

/** Marks keep their size, however large the land is. */
function unitOf(pen: Pen): number {
  return pen.canvas.width / pen.getTransform().a / 480;
}

function dot(pen: Pen, { x, y }: Point, radius: number, colour: string): void {
  disc(pen, x, y, (radius + 2.5) * unitOf(pen), '#141c26');
  disc(pen, x, y, radius * unitOf(pen), colour);
}

function drawPeople(pen: Pen, realm: Realm): void {
  const unit = unitOf(pen);
  for (const [type, colour] of [
    ['hero', '#fff'],
    ['monster', '#e8453c'],
  ] as const) {
    pen.fillStyle = colour;
    for (const entity of realm.all(type)) {
      const { x, y } = entity.poseAt(realm.tick);
      pen.fillRect(x - 1.8 * unit, y - 1.8 * unit, 3.6 * unit, 3.6 * unit);
    }
  }
  const { entries = [], leads = [] } = (realm.area ? undefined : ownJournal(realm)) ?? {};
  for (const { x, y } of [...entries.map(({ goal }) => goal), ...leads].map(({ at }) => at)) {
    pen.lineWidth = 3;
    polygon(pen, [x, y - 14, x + 11, y, x, y + 14, x - 11, y], GOLD, '#141c26');
  }
  const party = ownParty(realm)?.fields;
  for (const { x, y } of party?.markers.values() ?? []) {
    pen.lineWidth = 3 * unit;
    polygon(pen, [x, y, x - 10 * unit, y - 22 * unit, x + 10 * unit, y - 22 * unit], '#ff6fb1', '#141c26');
  }
  for (const [id, mate] of party?.mates ?? []) {
    if (id !== realm.avatar && mate.in_dungeon === (realm.area !== ''))
      dot(pen, realm.get('hero', id)?.fields.position ?? mate.at, 6, MATE);
  }
  const own = ownHero(realm);
  if (own) dot(pen, own.fields.position, 7, GOLD);
}

export function startMinimap(realm: Realm): () => void {
  const canvas = byId<HTMLCanvasElement>('minimap');
  const pen = canvas.getContext('2d') as Pen;
  let painted: { of: Land; image: HTMLCanvasElement } | undefined;

  canvas.addEventListener('click', ({ offsetX, offsetY }) => {
    const zoom = canvas.width / canvas.clientWidth;
    const { x, y } = pen
      .getTransform()
      .inverse()
      .transformPoint({ x: offsetX * zoom, y: offsetY * zoom });
    realm.send('mark', { at: { x, y } });
  });

  return () => {
    const land = landOf(realm);
    if (!land) return;
    if (painted?.of !== land) painted = { of: land, image: paintLand(land, canvas.width) };
    pen.resetTransform();
    pen.drawImage(painted.image, 0, 0);
    fit(pen, land);
    drawPeople(pen, realm);
  };
}
