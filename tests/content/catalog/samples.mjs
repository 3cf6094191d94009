// What the catalogs in tests/formats hold.
import assert from 'node:assert/strict';
import { call } from './service.mjs';

/** v1/catalog.db and v1/catalog.sql. */
export async function checkFirstSample(server) {
  assert.equal((await call(server, 'settings')).aim, 0.6);
  const { rating, level, attempts } = await call(server, 'history?player=ada');
  assert.deepEqual([rating, level], [1572.49, 5]);
  assert.deepEqual(attempts.map(({ outcome }) => outcome), ['open', 'solved']);
  assert.deepEqual(attempts[1].moves, ['e5-e2', 'e2-d2', 'd2-d3', 'd3-c3']);
  const [card] = (await call(server, 'catalog?designed=1&text=card')).puzzles;
  assert.deepEqual([card.name, card.served, card.ended, card.solved], ['Card one', 1, 1, 1]);
  const result = await call(server, 'attempts/2', { moves: ['a4-c4', 'e2-c2', 'c4-c3'] });
  assert.deepEqual([result.solved, result.hints], [true, 1]);
  assert.notEqual((await call(server, 'next', { player: 'ada', level: 4 })).id, card.id);
}
