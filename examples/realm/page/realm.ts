// What the parts of the page share. Start reading at game.ts.
import type { Hero, Party, Schema } from 'realm-schema';
import type { Client, Entity } from 'throng';
import { landOf } from './land';

export type Realm = Client<Schema>;
export type Point = { x: number; y: number };

export function ownHero(realm: Realm): Entity<Hero> | undefined {
  return realm.get('hero', realm.avatar);
}

export function ownParty(realm: Realm): Entity<Party> | undefined {
  return realm.get('party', ownHero(realm)?.fields.party ?? 0n);
}

export function distance(a: Point, b: Point): number {
  return Math.hypot(a.x - b.x, a.y - b.y);
}

export function covers(area: { min: Point; max: Point }, { x, y }: Point): boolean {
  return x >= area.min.x && x <= area.max.x && y >= area.min.y && y <= area.max.y;
}

export function isInTown(realm: Realm, at: Point): boolean {
  const town = landOf(realm)?.places.find(({ name }) => name === 'town');
  return town !== undefined && covers(town, at);
}

/** From 0 by day to 1 at night. The dungeon is always dim. */
export function darkness(realm: Realm): number {
  if (realm.area) return 0.9;
  const hoursFromNoon = Math.abs((realm.all('sky').at(0)?.fields.hour ?? 13) - 13);
  return Math.min(Math.max((hoursFromNoon - 5.5) / 2.5, 0), 1);
}

/** Says how much of the text a field of so many bytes has no room for, or '' if it fits. */
export function describeExcess(text: string, bytes: number): string {
  const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytes));
  const excess = [...text.slice(read)].length;
  return excess ? `${excess} ${excess === 1 ? 'character' : 'characters'} too long` : '';
}
