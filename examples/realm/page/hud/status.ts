// The hero's health and score, the time, the leaderboard, and the state of the connection.
import type { Hero } from 'realm-schema';
import { isInTown, ownHero, type Realm } from '../realm';
import { byId, element, fill, sentence, setHealth, setText } from './dom';

function placeOf(realm: Realm, hero: Hero): string {
  if (hero.in_dungeon) return 'The dungeon';
  return isInTown(realm, hero.position) ? 'The town (safe)' : 'The wilds';
}

function showHero(realm: Realm, hero: Hero): void {
  setText('own-name', hero.name);
  setText('score', `★ ${hero.score}`);
  setText('health-text', `${hero.health} / 100`);
  setHealth(byId('health'), hero.health);
  setText('place', placeOf(realm, hero));
  setText('crowd', `${realm.all('hero').length - 1} nearby`);
  byId('death').hidden = hero.health > 0;
}

function showHour(realm: Realm): void {
  const hour = realm.all('sky').at(0)?.fields.hour ?? 0;
  const time = new Date(hour * 3600_000).toISOString().slice(11, 15);
  setText('hour', `${hour < 6 || hour >= 20 ? '☾' : '☀'} ${time}0`);
}

function showConnection({ state, reason, latencyMs }: Realm): void {
  byId('link').dataset.state = state;
  const latency = `${Math.round(latencyMs / 10) * 10} ms`;
  setText('link', state === 'playing' ? `online · ${latency}` : 'offline');
  byId('connection').hidden = state === 'playing';
  const advice = state === 'refused' ? 'Reload to join again.' : 'Reconnecting…';
  setText('connection', `${sentence(reason)} ${advice}`);
}

function showRanks(realm: Realm): void {
  fill('ranks', realm.all('leaderboard').at(0)?.fields.ranks ?? [], (ranks) =>
    ranks.map(({ hero, name, score }) =>
      element(
        'li',
        hero === realm.avatar ? 'row gold' : 'row',
        element('span', 'name', name),
        element('span', '', `${score}`),
      ),
    ),
  );
}

export function startStatus(realm: Realm): () => void {
  return () => {
    const hero = ownHero(realm);
    if (hero) showHero(realm, hero.fields);
    showHour(realm);
    showConnection(realm);
    showRanks(realm);
  };
}
