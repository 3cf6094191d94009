// What one steer does to the player's own hero, as on_steer does on the server. The page shows
// that at once, and the SDK puts it right if the server turns out to disagree.
import type { Hero, Steer } from 'realm-schema';
import type { Step } from 'throng';
import { isInTown, type Realm } from './realm';

const METRES_A_SECOND = 7;
const RELOAD_STEPS = 8;

/** The position, and the fields that `predict` lists in world.yaml. */
export type Predicted = Pick<Hero, 'position' | 'health' | 'reload'>;

export function canFire(realm: Realm, hero: Predicted): boolean {
  return hero.health > 0 && hero.reload === 0 && !isInTown(realm, hero.position);
}

export function stepIn(realm: Realm): Step<Predicted, Steer> {
  return (hero, { x, y, firing }, move) => {
    if (hero.health === 0) return;
    hero.reload = firing && canFire(realm, hero) ? RELOAD_STEPS : Math.max(hero.reload - 1, 0);
    const stride = (METRES_A_SECOND * realm.tickSeconds) / Math.max(1, Math.hypot(x, y));
    move({ x: x * stride, y: y * stride });
  };
}
