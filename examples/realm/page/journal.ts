// The player's quests, as the log and the scene both read them.
import type { Journal } from 'realm-schema';
import { distance, ownHero, type Point, type Realm } from './realm';

export function ownJournal(realm: Realm): Journal | undefined {
  return realm.get('journal', ownHero(realm)?.fields.journal ?? 0n)?.fields;
}

/** Whether a hub at this point has work for the player, or a reward. */
export function hasBusinessAt(journal: Journal | undefined, at: Point): boolean {
  const goals = journal ? [...journal.leads, ...journal.entries.map(({ goal }) => goal)] : [];
  return goals.some((goal) => distance(goal.at, at) < 1);
}
