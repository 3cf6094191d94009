// Whether what is on the screen is live, and if not, why.
import type { Realm } from '../realm';
import { byId, onClick, sentence, setText } from './dom';

const STALE_MS = 2000;

/** '' while all is well. */
function troubleOf({ state, reason }: Realm, stillMs: number): string {
  if (state === 'refused') return `You are out of the world. ${sentence(reason)}`;
  if (state !== 'playing') return `${sentence(reason)} Reconnecting…`;
  if (stillMs < STALE_MS) return '';
  return `The world is not answering. This is how it was ${Math.round(stillMs / 1000)} s ago.`;
}

export function startConnection(realm: Realm): () => void {
  let tick = realm.tick;
  let tickedAtMs = performance.now();
  onClick(byId('join-again'), () => location.reload());

  return () => {
    if (realm.tick !== tick) {
      tick = realm.tick;
      tickedAtMs = performance.now();
    }
    const trouble = troubleOf(realm, performance.now() - tickedAtMs);
    const latency = `${Math.round(realm.latencyMs / 10) * 10} ms`;
    setText('link', trouble ? 'offline' : `online · ${latency}`);
    byId('link').classList.toggle('live', !trouble);
    document.body.classList.toggle('stale', trouble !== '');
    byId('connection').hidden = !trouble;
    setText('connection-text', trouble);
    byId('join-again').hidden = realm.state !== 'refused';
  };
}
