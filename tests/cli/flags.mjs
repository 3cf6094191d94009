// The capture-the-flag example, built as a user's game is.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder } from '../support/program.mjs';
import { admin, startWorld, until } from '../support/server.mjs';

test('a bot carries a flag home across a zone border, and it returns to its base', async (t) => {
  const folder = scratchFolder();
  cpSync('examples/flags', folder, { recursive: true });
  const world = await startWorld([folder, '--nodes', '2', '--bots', '1']);
  t.after(() => world.stop());
  const all = async (type) => (await admin(world, `entities?type=${type}`)).entities.map(({ fields }) => fields);
  const captures = async () => Object.fromEntries((await all('team')).map((team) => [team.side, team.captures]));

  await until('a capture', async () => (await captures()).red, 180);
  assert.equal((await captures()).blue, 0);
  await until('both flags at their bases', async () => (await all('base')).every((base) => base.has_flag));
  const zones = (await admin(world, 'status')).shards.filter(({ role }) => role === 'zone');
  assert.deepEqual(zones.map(({ handoffs }) => handoffs > 0), [true, true]);
});
