// The quest log, and the offer to talk at a hub.
import type { QuestEntry } from 'realm-schema';
import { hasBusinessAt, ownJournal } from '../journal';
import { distance, ownHero, type Point, type Realm } from '../realm';
import { byId, element, fill, onClick, setText } from './dom';

/** A little less than the server allows. */
const TALKING_METRES = 8;
const COMPASS = ['→', '↘', '↓', '↙', '←', '↖', '↑', '↗'];

function wayTo(from: Point, to: Point): string {
  const eighths = Math.round(Math.atan2(to.y - from.y, to.x - from.x) / (Math.PI / 4));
  return `${COMPASS[(eighths + 8) % 8]} ${Math.round(distance(from, to))} m`;
}

function progressOf({ state, kills, count, goal }: QuestEntry): string {
  if (state === 'hunting') return `${kills} of ${count}`;
  return `${state === 'suspended' ? 'Ask again at' : count ? 'Return to' : 'Go to'} ${goal.name}`;
}

function wayRow(text: string): HTMLElement {
  return element('div', 'row progress', element('span', '', text), element('span', 'way dim'));
}

function rowOf(realm: Realm, entry: QuestEntry, index: number): HTMLElement {
  const heading = element('div', 'row', element('strong', 'name', entry.title));
  const row = element('li', entry.state, heading, wayRow(progressOf(entry)));
  if (entry.state === 'hunting') {
    const shelve = element('button', 'quiet', 'Shelve');
    shelve.title = 'Keep your kills, and ask the hub for another camp';
    onClick(shelve, () => realm.send('shelve_quest', { entry: index }));
    heading.append(shelve);
  }
  if (entry.state === 'hunting' || entry.count === 0) heading.after(element('p', 'dim', entry.text));
  return row;
}

export function startQuests(realm: Realm): () => void {
  const talk = (): void => {
    if (!byId('hub').hidden) realm.send('visit_hub');
  };
  realm.send('open_journal');
  onClick(byId('visit-hub'), talk);
  addEventListener('keydown', ({ code, target, repeat }) => {
    if (code === 'KeyE' && !repeat && !(target instanceof HTMLInputElement)) talk();
  });

  return () => {
    const [hero, journal] = [ownHero(realm)?.fields, ownJournal(realm)];
    byId('quests').hidden = !journal;
    if (!hero || !journal) return;
    const hub = realm
      .all('hub')
      .find(({ fields }) => distance(fields.position, hero.position) < TALKING_METRES);
    byId('hub').hidden = !hub || !hasBusinessAt(journal, hub.fields.position);
    setText('hub-name', hub?.fields.name ?? '');

    const { entries } = journal;
    const leads = entries.length > 0 ? [] : journal.leads;
    setText('quests-done', `${journal.turned_in} done`);
    fill('entries', [entries, leads], () => [
      ...entries.map((entry, index) => rowOf(realm, entry, index)),
      ...leads.map(({ name }) => element('li', '', wayRow(`Find work at ${name}`))),
    ]);
    const goals = [...entries.map(({ goal }) => goal), ...leads];
    byId('entries')
      .querySelectorAll('.way')
      .forEach((way, index) => {
        way.textContent = hero.in_dungeon ? '' : wayTo(hero.position, goals[index].at);
      });
  };
}
