// What a game's page serves, and what it never does.
import assert from 'node:assert/strict';
import { cpSync, linkSync, mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { ask } from '../limits/servers.mjs';
import { program, scratchFolder } from '../support/program.mjs';
import { startWorld } from '../support/server.mjs';

/** Runs a copy of the ledger with these files, and its data at `data` within it. */
async function serveGame(t, page, data, files) {
  const folder = join(scratchFolder(), 'game');
  cpSync(join(dirname(program), 'worlds/ledger'), folder, { recursive: true, dereference: true });
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), text);
  }
  const args = [folder, '--set', `page=${page}`, '--data', join(folder, data)];
  let world = await startWorld(args);
  const restart = async () => {
    await world.stop();
    world = await startWorld(args);
  };
  t.after(() => world.stop());
  const served = async (...paths) => {
    const answers = await Promise.all(paths.map((path) => ask(world, `GET /${path}`)));
    return paths.filter((_, index) => answers[index].status !== 404);
  };
  return { url: world.url, served, restart, at: (name) => join(folder, name) };
}

test("a page in the game's own folder gives away none of the server's files", async (t) => {
  const open = ['index.html', 'game.js', 'level.json', 'art/tree.png'];
  const closed = ['server.c', 'rules.rs', 'loot.csv', 'CMakeLists.txt', 'build/CMakeCache.txt', '.env', '.git/config', 'data/notes.json'];
  const { served } = await serveGame(t, '.', 'data', Object.fromEntries([...open, ...closed].map((name) => [name, '{}'])));
  assert.deepEqual(await served(...open), open);
  const own = ['data/keys.json', 'data/world.db', 'data/world.db-wal', 'ledger.so', 'world.yaml', 'schema.yaml'];
  assert.deepEqual(await served(...closed, ...own, 'art/..%2fdata/keys.json', '%2eenv'), []);
});

test('nor does a page above it, or one that is the data folder', async (t) => {
  const above = await serveGame(t, '..', '.', { 'index.html': 'text' });
  assert.deepEqual(await above.served('game/', 'game/keys.json', 'game/world.db', 'game/world.yaml'), []);
  const same = await serveGame(t, 'page', 'page', { 'page/index.html': 'text' });
  assert.deepEqual(await same.served('', 'keys.json', 'world.db', 'world.db-wal'), ['']);
});

test('nor do links and copies', async (t) => {
  const files = { 'page/game.pck': 'text', 'art/tree.png': 'text', '.secret/a.js': 'text', 'data/a.js': 'text', 'loot.csv': 'text' };
  const { served, restart, at } = await serveGame(t, 'page', 'data', files);
  const outside = join(scratchFolder(), 'a.js');
  writeFileSync(outside, 'text');
  const links = { 'a.js': '../data/keys.json', data: '../data', up: '..', hidden: '../.secret', 'b.js': outside, art: '../art' };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, at(`page/${name}`));
  linkSync(at('data/keys.json'), at('page/linked.json'));
  cpSync(at('data/world.db'), at('page/backup'));
  cpSync(at('ledger.so'), at('page/old.bin'));
  await restart();
  const closed = ['a.js', 'b.js', 'data/a.js', 'up/loot.csv', 'up/world.yaml', 'hidden/a.js', 'linked.json', 'backup', 'old.bin'];
  assert.deepEqual(await served('game.pck', 'art/tree.png', ...closed), ['game.pck', 'art/tree.png']);
});

test('sound and video have their types, and come in ranges', async (t) => {
  const types = { 'a.mp3': 'audio/mpeg', 'a.ogg': 'audio/ogg', 'a.WAV': 'audio/wav', 'a.mp4': 'video/mp4', 'a b.webm': 'video/webm' };
  const text = Array.from({ length: 40000 }, (_, index) => index).join();
  const { url } = await serveGame(t, 'page', 'data', Object.fromEntries(Object.keys(types).map((name) => [`page/${name}`, text])));
  for (const [name, type] of Object.entries(types)) {
    const { headers } = await fetch(`${url}/${name}`, { method: 'HEAD' });
    assert.deepEqual(['content-type', 'accept-ranges', 'content-length'].map((each) => headers.get(each)), [type, 'bytes', `${text.length}`]);
  }
  const size = text.length;
  for (const [range, status, first, end] of [
    ['0-1', 206, 0, 2],
    ['70000-', 206, 70000, size],
    ['-5', 206, size - 5, size],
    [`9-${'9'.repeat(30)}`, 206, 9, size],
    [`${size}-`, 416, 0, 0],
    ['-0', 416, 0, 0],
    ['0-1,5-6', 200, 0, size],
    ['5-1', 200, 0, size],
  ]) {
    const response = await fetch(`${url}/a.mp4`, { headers: { range: `bytes=${range}` } });
    const said = { 200: null, 206: `bytes ${first}-${end - 1}/${size}`, 416: `bytes */${size}` }[status];
    assert.deepEqual([response.status, response.headers.get('content-range')], [status, said], range);
    assert.ok((await response.text()) === text.slice(first, end), range);
  }
});
