// Two servers and the commands on one PostgreSQL catalog.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { startPostgres } from '../../support/postgres.mjs';
import { scratchFolder, throngJson } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { checkFirstSample } from './samples.mjs';
import { CARD_ONE, call, checkSeries, crowd, exported, metricsOf, serve, stocked } from './service.mjs';

test('servers share players and stock, and outlive a restart of the database', async (t) => {
  const database = await startPostgres();
  t.after(() => database.stop());
  const store = ['--store', database.url];
  const { data, solutions } = stocked('lunar --pins 6 --length 3..9 --count 1500', store);
  const servers = await Promise.all([data, scratchFolder()].map((folder) => serve(t, folder, [...store, '--workers', '0'])));
  const pairs = await crowd(servers, solutions, 10, 4);
  assert.equal(new Set(pairs.map(({ id }) => id)).size, 40);

  await call(servers[0], 'catalog', { board: CARD_ONE, name: "It's 100%" });
  assert.equal((await call(servers[1], 'catalog?text=0%25&unique=1')).puzzles[0].board, CARD_ONE);
  const { attempt } = await call(servers[0], 'next', { player: 'ada' });
  assert.equal((await call(servers[1], `attempts/${attempt}/hint`, {})).solvable, true);

  const campaign = throngJson(['puzzle', 'stock', '--data', data, ...store, '--levels', '10..11', '--count', '30']);
  assert.deepEqual(campaign.short, []);
  assert.equal((await call(servers[1], 'next', { player: 'bo', level: 11 })).level, 11);
  const { lunar } = throngJson(['puzzle', 'report', ...store]);
  assert.deepEqual([lunar.players, lunar.attempts, lunar.job[0].count], [12, 40, campaign.tasks]);
  assert.equal(exported(data, ...store).length, lunar.puzzles);

  await call(servers[0], `catalog/${pairs[0].id}`, { name: 'Found' });
  assert.equal((await call(servers[1], 'next', { player: pairs[0].player, id: pairs[0].id })).rated, false);

  const metrics = await metricsOf(servers[0]);
  const lint = spawnSync('promtool', ['check', 'metrics'], { input: metrics, encoding: 'utf8' });
  assert.equal(lint.status, 0, lint.stderr);

  await database.stop();
  assert.equal((await fetch(`${servers[0].url}/healthz`)).status, 503);
  assert.equal((await call(servers[0], 'next', { player: 'ada' })).status, 503);
  await database.restart();
  await until('the same attempt', async () => (await call(servers[0], 'next', { player: 'ada' })).attempt === attempt);
});

test("two servers take up the first release's catalog, and share its packs and days", async (t) => {
  const database = await startPostgres();
  t.after(() => database.stop());
  database.run(readFileSync('tests/formats/v1/catalog.sql', 'utf8'));
  const servers = await Promise.all([0, 1].map(() => serve(t, scratchFolder(), ['--store', database.url, '--workers', '0'])));
  await checkFirstSample(servers[0]);
  await call(servers[1], `catalog/${(await call(servers[1], 'catalog?text=card')).puzzles[0].id}`, { name: '' });
  await checkSeries(servers);
});
