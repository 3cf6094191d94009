// What becomes of crash files, and what `throng rerun` takes from one. Each test goes on from the last.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { before, test } from 'node:test';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng } from '../../support/program.mjs';
import { start, until, withUrl } from '../../support/server.mjs';

const KEPT = 32;
const game = join(scratchFolder(), 'coins');
const data = scratchFolder();
const crashFiles = () => readdirSync(data).filter((name) => name.endsWith('.crash'));
const file = join(data, 'shard-2.crash');

async function crash(t, ...flags) {
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
  const world = await withUrl(start(program, ['run', game, ...places, ...flags]));
  t.after(() => world.stop('SIGKILL'));
  const client = await play(t, { url: world.url, name: 'Ada' });
  client.send('steer', { x: 1 });
  await until('a crash file', () => world.errors().includes('to run that tick again'));
  await world.stop();
  client.close();
}

before(() => {
  throng(['new', game]);
  const source = readFileSync(join(game, 'server.c'), 'utf8');
  const faulty = source.replace(/static void input\(.*\n\{/, '$&\n    if (throng_tick(world)) __builtin_abort();');
  assert.notEqual(faulty, source);
  writeFileSync(join(game, 'server.c'), faulty);
});

test('a crash keeps the files of earlier ones, up to a bound', async (t) => {
  await crash(t);
  const first = readFileSync(file);
  const old = Array.from({ length: KEPT }, (_, index) => `shard-${100 + index}.crash`);
  for (const [index, name] of ['renamed.crash', ...old].entries()) {
    writeFileSync(join(data, name), 'old');
    utimesSync(join(data, name), index, index);
  }
  await crash(t);
  const earlier = crashFiles().find((name) => /^shard-2\.\d{8}-\d{6}\.crash$/.test(name));
  assert.deepEqual(readFileSync(join(data, earlier)), first);
  assert.deepEqual(crashFiles().sort(), ['renamed.crash', ...old.slice(2), earlier, 'shard-2.crash'].sort());
  assert.equal(statSync(file).mode & 0o777, 0o600);
});

test('rerun builds only a game that was named, or that it is run in', () => {
  rmSync(join(game, 'build'), { recursive: true });
  const refused = throng(['rerun', file]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /throng rerun FILE WORLD; this file is of .*coins/);
  assert.ok(!existsSync(join(game, 'build')));
  assert.equal(throng(['rerun', file, game]).signal, 'SIGABRT');
  assert.equal(throng(['rerun', file], { cwd: game }).signal, 'SIGABRT');
});

test('rerun loads no module that only the file names', async (t) => {
  const other = join(scratchFolder(), 'other.so');
  copyFileSync(join(game, 'build/coins.so'), other);
  await crash(t, '--set', `module=${other}`);
  const refused = throng(['rerun', file, game]);
  assert.equal(refused.status, 2);
  assert.match(refused.stderr, /chose its module/);
  assert.equal(throng(['rerun', file, game, '--set', `module=${other}`]).signal, 'SIGABRT');
});
