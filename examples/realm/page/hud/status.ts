// The hero's health and score, the time, and the leaderboard.
import type { Hero } from 'realm-schema';
import { isInTown, ownHero, type Realm } from '../realm';
import { byId, element, fill, setHealth, setText } from './dom';

const RANK_MS = 3000;

function placeOf(realm: Realm, hero: Hero): string {
  if (realm.area) return `The ${realm.area}`;
  return isInTown(realm, hero.position) ? 'The town (safe)' : 'The wilds';
}

function showHero(realm: Realm, hero: Hero): void {
  setText('own-name', hero.name);
  setText('score', `★ ${hero.score}`);
  setText('own-rank', hero.rank && hero.score ? `You are #${hero.rank} of ${hero.rivals}` : '');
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
  setInterval(() => {
    if (realm.state === 'playing' && ownHero(realm)?.fields.score) realm.send('check_rank');
  }, RANK_MS);
  return () => {
    const hero = ownHero(realm);
    if (hero) showHero(realm, hero.fields);
    showHour(realm);
    showRanks(realm);
  };
}
