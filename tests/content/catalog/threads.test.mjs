// Many requests at once, on all of the service's threads.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CARD_ONE, call, crowd, serve, stocked } from './service.mjs';

test('doubled requests count once, beside designers and callers who hang up', async (t) => {
  const { data, solutions } = stocked('lunar --pins 5 --length 3..5 --count 40');
  const server = await serve(t, data);
  const hangUp = (ms) => fetch(`${server.url}/healthz`, { signal: AbortSignal.timeout(ms) }).catch(() => {});
  const [pairs, analysis] = await Promise.all([
    crowd([server], solutions, 6, 3),
    call(server, 'analyse/edits', { board: CARD_ONE }),
    ...[1, 2, 4, 8, 16].map(hangUp),
  ]);
  assert.equal(new Set(pairs.map(({ attempt }) => attempt)).size, 18);
  assert.equal((await call(server, 'history?player=player-0')).solved, 3);
  assert.equal(analysis.edits.length, 24);
});
