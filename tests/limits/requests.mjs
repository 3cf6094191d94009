// A request that holds too much is refused with its limit, and the server goes on.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { KEY, ask, serve } from './servers.mjs';

const text = (bytes) => 'x'.repeat(bytes);
const joining = (requirements) => ({ name: 'Ada', requirements });
const pings = (count) => Object.fromEntries(Array.from({ length: count }, (_, index) => [`r${index}`, 1]));

test('what requests hold', async (t) => {
  const world = await serve(t, 'world');
  const cases = [
    ['POST /v1/join', { name: text(65) }, 64],
    ['POST /v1/join', { name: 'Ada', account: text(129) }, 128],
    ['POST /v1/join', joining({ latency_ms: 50, pings: pings(33) }), 32],
    ['POST /v1/join', joining({ friends: Array(201).fill('bo') }), 200],
    ['POST /v1/join', joining({ game: text(65) }), 64],
    ['POST /v1/admin/events', { id: text(201), account: 'ada', type: 'pulse' }, 200],
    ['POST /v1/admin/kick', { account: 'ada', reason: text(201) }, 200],
    ['POST /v1/admin/ban', { account: 'ada', reason: text(201) }, 200],
    ['GET /v1/admin/entities?limit=1001', undefined, 1000],
    ['POST /v1/admin/crowd', { bots: 5001 }, 5000],
    ['POST /v1/admin/crowd', { bots: 1, seconds: 3601 }, 3600],
    ['POST /v1/puzzles/next', { player: text(201) }, 200],
    ['POST /v1/puzzles/next', { player: 'bo', level: 100 }, 99],
    ['POST /v1/puzzles/settings', { cap: 100 }, 99],
    ['GET /v1/puzzles/catalog?limit=1001', undefined, 1000],
  ];
  for (const [route, body, limit] of cases) {
    const { status, error } = await ask(world, route, { key: KEY, body });
    assert.equal(status, 400, `${route}: ${error}`);
    assert.match(error.replaceAll(',', ''), new RegExp(`\\b${limit}\\b`), route);
  }
  assert.equal((await ask(world, 'POST /v1/join', { body: { name: text(64) } })).status, 200);
});
