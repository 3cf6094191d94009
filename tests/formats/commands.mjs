// The samples in v1 that only the program itself opens. See test_formats.c.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { test } from 'node:test';
import { gunzipSync } from 'node:zlib';
import { checkFirstSample } from '../content/catalog/samples.mjs';
import { call, exported, serve } from '../content/catalog/service.mjs';
import { program, scratchFolder, throng, throngJson } from '../support/program.mjs';
import { admin, start, until, withUrl } from '../support/server.mjs';

const ADVICE = /version [23], and this release (reads|knows only) [12]; upgrade Throng/;
const ACCOUNT = 'guest-457dca3cf9b472e02aee2eb8a8da0efd';
const CREDENTIAL = `1.172508d5441723453edd95af30dec1a9bb9c37fb5a303583f436a8065513d89f.${ACCOUNT}`;
const CARD_ONE = 'lunar-5-2A2-3B1-1C3-X3D';
const IDS = ['fling-5o1-o6-7-7-7-7-7-1o4o', 'lunar-3A1-1B3-X3C-1D3-3E1', CARD_ONE, 'lunar-5-AB2X-5-C2D1-1E3'];

/** A new folder with copies of these samples. */
function folderWith(...names) {
  const folder = scratchFolder();
  for (const name of names) copyFileSync(join('tests/formats/v1', name), join(folder, basename(name)));
  return folder;
}

function sql(file, statement) {
  const script = 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2]))';
  return execFileSync('python3', ['-c', script, file, statement], { encoding: 'utf8' }).trim();
}

function raiseVersion(path) {
  writeFileSync(path, JSON.stringify({ ...JSON.parse(readFileSync(path)), version: 2 }));
}

function assertRefused(args) {
  const { status, stderr } = throng(args, { timeout: 60000 });
  assert.notEqual(status, 0);
  assert.match(stderr, ADVICE);
}

function assertPuzzles(data) {
  const puzzles = exported(data);
  assert.deepEqual(puzzles.map(({ id }) => id).sort(), IDS);
  const { name, level, board } = puzzles.find(({ id }) => id === CARD_ONE);
  assert.deepEqual([name, level, board], ['Card one', 4, '....A/..B../.C.../...D./....X']);
}

function runMarket(data) {
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
  return ['run', 'market', ...places, '--set', 'steering={hosters: {}}', '--set', 'guests=true'];
}

async function startMarket(t, data) {
  const world = { ...(await withUrl(start(program, runMarket(data)))), data };
  t.after(() => world.stop());
  return world;
}

test('a catalog keeps its puzzles, settings, players and attempts', async (t) => {
  const data = folderWith('catalog.db');
  assertPuzzles(data);
  await checkFirstSample(await serve(t, data));
});

test('a catalog of version 2 keeps its packs and days, and what only its journal holds', async (t) => {
  const data = scratchFolder();
  copyFileSync('tests/formats/v2/catalog.db', join(data, 'catalog.db'));
  const server = await serve(t, data);
  const { rating, attempts } = await call(server, 'history?player=ada');
  assert.deepEqual([rating, attempts.map(({ outcome }) => outcome)], [1536.62, ['open', 'solved']]);
  assert.equal((await call(server, 'next', { player: 'ada' })).attempt, '2');
  const [pack] = (await call(server, 'packs?player=ada')).packs;
  assert.deepEqual([pack.name, pack.puzzles.map(({ solved }) => solved)], ['Première', [true, false]]);
  assert.deepEqual((await call(server, 'daily')).days.map(({ day, id }) => [day, id]), [['2099-01-01', CARD_ONE]]);
  assert.deepEqual(exported(data).map(({ served, retired }) => [served, retired]), [[1, false], [0, true], [1, false]]);
  assert.equal(exported(data, '--players')[0].rating, rating);
});

test('packs import', () => {
  for (const name of ['pack.csv', 'pack.jsonl']) {
    const data = folderWith(name);
    assert.equal(throngJson(['puzzle', 'import', join(data, name), '--data', data]).added, IDS.length);
    assertPuzzles(data);
  }
});

test('a task runs, and one of a later release is refused', () => {
  const path = join(folderWith('task.json'), 'task.json');
  assert.equal(throng(['puzzle', 'task', path]).status, 0);
  const { puzzles } = JSON.parse(readFileSync(`${path}.result`));
  assert.deepEqual(puzzles.map(([, solution]) => solution.split(' ').length), [3, 3]);
  raiseVersion(path);
  assertRefused(['puzzle', 'task', path]);
});

test('keys, a credential and a reservation still hold', async (t) => {
  const world = await startMarket(t, folderWith('keys.json', 'steering.db'));
  const held = await until('the reservation', async () => (await admin(world, 'steering')).reservations[0]);
  assert.deepEqual([held.name, held.players, held.until], ['cup', 5, '2099-01-01T00:00:00Z']);
  const body = JSON.stringify({ name: 'Ada', credential: CREDENTIAL });
  const joined = async () => (await (await fetch(`${world.url}/v1/join`, { method: 'POST', body })).json()).account;
  assert.equal(await until('a join', joined), ACCOUNT);
});

test("steering's second version opens, and a data folder remembers its world", async (t) => {
  const data = folderWith('keys.json', '../v2/steering.db', '../v2/world.db-market.json');
  assert.match(throng(runMarket(data)).stderr, /market has run from .*, but this store does not hold it/);
  raiseVersion(join(data, 'world.db-market.json'));
  assertRefused(runMarket(data));
  rmSync(join(data, 'world.db-market.json'));
  const world = await startMarket(t, data);
  assert.equal((await until('the reservation', async () => (await admin(world, 'steering')).reservations[0])).name, 'cup');
});

test("steering's holds, events, actions and forecasts open", async (t) => {
  const data = folderWith('keys.json');
  writeFileSync(join(data, 'steering.db'), gunzipSync(readFileSync('tests/formats/v2/steering-held.db.gz')));
  const world = await startMarket(t, data);
  const { holds, events, actions } = await until('its forecaster', async () => {
    const found = await admin(world, 'steering');
    return found.regions[0].forecast === 'auto' && found.events.length && found;
  });
  assert.deepEqual([holds[0].keeps, holds[0].author, holds[0].until.slice(0, 4)], ['apart', 'Ada', '2098']);
  assert.deepEqual([events[0].name, events[0].players, events[0].x, events[0].radius], ['fair', 5, 10, 7]);
  assert.ok(actions.some(({ author, action }) => author === 'Ada' && action === 'split zone 2, adding 3'));
});

test("a later release's catalog and keys are refused", () => {
  const data = folderWith('catalog.db', 'keys.json');
  sql(join(data, 'catalog.db'), 'UPDATE throng_versions SET version = 3');
  assertRefused(['puzzle', 'export', '--data', data]);
  raiseVersion(join(data, 'keys.json'));
  assertRefused(runMarket(data));
});

test("a later release's reservations are refused, and left as they are", async (t) => {
  const data = folderWith('keys.json', 'steering.db');
  sql(join(data, 'steering.db'), "UPDATE steering_states SET state = X'03'");
  const world = await startMarket(t, data);
  await until('the refusal', () => ADVICE.test(world.errors()));
  await assert.rejects(admin(world, 'reserve', { name: 'new', players: 1, until: '2099-01-01T00:00:00Z' }), ADVICE);
  await world.stop();
  assert.equal(sql(join(data, 'steering.db'), "SELECT hex(state) FROM steering_states WHERE world = 'market'"), "('03',)");
});
