// What can be done with the hero that the player has tapped. A keyboard has keys for the same.
import type { Controls } from '../controls';
import type { Realm } from '../realm';
import { byId, onClick, setText } from './dom';

export function startTarget(realm: Realm, controls: Controls): () => void {
  const ask = (input: 'invite' | 'open_trade'): void => {
    realm.send(input, { hero: controls.target });
    controls.target = 0n;
  };
  onClick(byId('invite-target'), () => ask('invite'));
  onClick(byId('trade-with-target'), () => ask('open_trade'));

  return () => {
    const hero = controls.byTouch ? realm.get('hero', controls.target) : undefined;
    byId('target').hidden = !hero;
    setText('target-name', hero?.fields.name ?? '');
  };
}
