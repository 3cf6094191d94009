// Deploys to `throng run`.
import assert from 'node:assert/strict';
import { readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { play } from '../../support/player.mjs';
import { scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { admin, startWorld, until } from '../../support/server.mjs';
import { Ring, traderOf } from '../processes/cluster.mjs';
import { edit, first, next, retuned } from './folders.mjs';

const deploy = ({ url, data }, folder) => ['admin', 'deploy', folder, '--url', url, '--data', data];

test('what was deployed outlasts a kill, until the folder is edited', async (t) => {
  const folder = first();
  const world = await startWorld([folder, '--shards', '2']);
  t.after(() => world.stop('SIGKILL'));
  const ring = await Ring.start(t, world.url, 3);
  await ring.flows();
  for (const [slip, message] of [
    [edit(first(), 'world.yaml', 'guests:', 'tick_rate: 40\nguests:'), /tick_rate cannot change while the world runs/],
    [edit(first(), 'world.yaml', 'name: ledger', 'name: other\nmodule: ledger.so'), /that is the game 'other'/],
    [world.data, /world\.yaml/],
  ])
    assert.match(throng(deploy(world, slip)).stderr, message);
  const { release } = throngJson(deploy(world, next()));
  await ring.audit();
  await world.stop('SIGKILL');

  const again = ['--data', world.data, '--http', new URL(world.url).host];
  const second = await startWorld([folder, ...again]);
  t.after(() => second.stop('SIGKILL'));
  assert.equal((await admin(world, 'status')).release.running, release);
  await ring.flows();
  assert.ok('rank' in traderOf(ring.players[0].client));
  assert.equal(await second.stop(), 0);

  edit(folder, 'world.yaml', 'reach: 10', 'reach: 11');
  const refused = throng(['run', folder, ...again, '--udp', '127.0.0.1:0', '--for', '1']);
  assert.match(refused.stderr, /the saved world has trader\.rank/);
});

test('a backup brings what was deployed to another machine, which never goes back unasked', async (t) => {
  const [folder, deployed, data] = [first(), retuned(), scratchFolder()];
  const world = await startWorld([folder]);
  t.after(() => world.stop('SIGKILL'));
  edit(deployed, 'world.yaml', 'guests:', 'page: .\nguests:');
  writeFileSync(join(deployed, 'empty.css'), '');
  const { release, replaces } = throngJson(deploy(world, deployed));
  assert.equal(await world.stop(), 0);
  const backup = join(scratchFolder(), 'backup');
  throngJson(['admin', 'backup', backup, '--data', world.data]);

  throngJson(['admin', 'restore', backup, '--data', data]);
  const restored = await startWorld([folder, '--data', data]);
  t.after(() => restored.stop('SIGKILL'));
  const { running, previous } = await admin({ url: restored.url, data }, 'releases');
  assert.deepEqual([running, previous], [release, replaces]);
  assert.equal(await restored.stop(), 0);

  rmSync(join(data, 'releases'), { recursive: true });
  const run = (game) => throng(['run', game, '--data', data, '--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--for', '0.1']);
  const refused = run(folder);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, new RegExp(`release ${release} was deployed last`));
  assert.equal(run(deployed).status, 0);
});

test('a recording goes on in a new file at a new schema, and misses no tick', async (t) => {
  const folder = scratchFolder();
  const world = await startWorld([first(), '--shards', '2', '--record', join(folder, 'match.rec')]);
  t.after(() => world.stop('SIGKILL'));
  const ring = await Ring.start(t, world.url, 3);
  for (const release of [retuned(), next()]) {
    await ring.flows();
    throngJson(deploy(world, release));
  }
  await until('a second file', () => readdirSync(folder).length === 2);
  await ring.flows();
  assert.equal(await world.stop(), 0);

  const dump = (name) => throng(['replay', join(folder, name), '--json']).stdout.trimEnd().split('\n').map(JSON.parse);
  const [earlier, later, ...others] = readdirSync(folder).sort().map(dump);
  assert.deepEqual(others, []);
  assert.ok(later[0].first_tick <= earlier[0].last_tick + 1 && later[0].last_tick > earlier[0].last_tick);
  const ranked = (lines) => lines.filter(({ op, type }) => op === 'spawn' && type === 'trader').map(({ fields }) => 'rank' in fields);
  assert.deepEqual([ranked(earlier), ranked(later)], [[false, false, false], [true, true, true]]);
});

test('a release under which faults rise is rolled back', async (t) => {
  const world = await startWorld([first()]);
  t.after(() => world.stop('SIGKILL'));
  const { replaces } = throngJson(deploy(world, retuned()));
  for (const name of ['A', 'B', 'C']) (await play(t, { url: world.url, name })).send('order', { word: 'crash' });
  const { deploys } = await until('the rollback', async () => {
    const releases = await admin(world, 'releases');
    return releases.running === replaces && releases;
  });
  assert.deepEqual([deploys[0].kind, deploys[0].author], ['rollback', 'faults']);
});
