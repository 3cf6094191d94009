// A new game, edited while it runs.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { play } from '../support/player.mjs';
import { program, scratchFolder, throng } from '../support/program.mjs';
import { admin, startWorld, until } from '../support/server.mjs';

const folder = join(scratchFolder(), 'Gold Rush-2');

function edit(file, before, after) {
  const text = readFileSync(join(folder, file), 'utf8');
  assert.ok(text.includes(before), before);
  writeFileSync(join(folder, file), text.replace(before, after));
}

test('a new game is small, and replaces nothing', () => {
  assert.match(throng(['new', folder]).stdout, /the game gold_rush_2\./);
  assert.ok(readFileSync(join(folder, 'server.c'), 'utf8').split('\n').length < 100);
  const again = throng(['new', folder]);
  assert.equal(again.status, 2);
  assert.match(again.stderr, /CMakeLists.txt exists/);
});

test('edits are swapped in, a crash is kept, and its tick runs again', async (t) => {
  const world = await startWorld([folder, '--watch', '--shards', '2']);
  t.after(() => world.stop('SIGKILL'));
  const said = (pattern) => until(`${pattern}`, () => pattern.test(world.errors()));
  const client = await play(t, { url: world.url, name: 'Ada' });
  const { avatar } = client;
  const own = () => client.get('player', avatar).fields;
  const states = [];
  client.onState((state) => states.push(state));
  const loop = '        throng_id coin;\n';

  edit('server.c', loop, `${loop}gold_rush_2_player_set_name(player, "one");\n`);
  await until('the first edit', () => own().name === 'one');
  edit('server.c', '"one");', '"two")');
  await said(/server\.c:\d+:\d+: error[^]*the old module goes on running/);
  edit('server.c', '"two")', '"two");');
  await until('the second edit', () => own().name === 'two');
  assert.deepEqual(states, []);

  edit('server.c', 'gold_rush_2_player_set_name(player, "two");', '');
  edit('schema.yaml', 'name: {type: string, max: 64}', 'name: {type: string, max: 2}');
  await said(/the saved world has player\.name/);
  assert.deepEqual(states, []);
  edit('schema.yaml', 'max: 2}', 'max: 99}\n      lives: u8');
  await until('the new schema', () => own().lives === 0);
  assert.deepEqual([client.avatar, own().name, states], [avatar, 'two', []]);
  edit('page/game.js', 'import ', '/* edited */ import ');
  await until('the new page', async () => (await (await fetch(`${world.url}/game.js`)).text()).includes('/* edited */'));

  const guard = '    if (event->type != GOLD_RUSH_2_STEER)';
  const fault = 'if (gold_rush_2_steer_read(event).x > 0.5F) *(volatile int *)(size_t)8 = 1;\n';
  await admin(world, 'save', {});
  edit('server.c', guard, fault + guard);
  edit('server.c', loop, `${loop}gold_rush_2_player_set_name(player, "three");\n`);
  await until('the faulty module', () => own().name === 'three');
  client.send('steer', { x: 1 });
  await said(/to run that tick again/);
  // ASan wraps backtrace(), which adds a frame.
  assert.match(world.errors(), /Segmentation fault:\n(.*\n)? {2}#[01] input at .*server\.c:\d+\n[^]*shard_tick/);
  const [, printed] = world.errors().match(/throng (rerun .*)/);
  const runPrinted = () => spawnSync('sh', ['-c', `exec "$0" ${printed}`, program], { encoding: 'utf8' });
  const rerun = runPrinted();
  assert.ok(rerun.signal === 'SIGSEGV' || /SEGV on unknown address 0x0*8 /.test(rerun.stderr), rerun.stderr);

  assert.equal(await world.stop(), 0);
  edit('server.c', '*(volatile int *)(size_t)8 = 1', 'throng_log(world, "fixed")');
  const fixed = runPrinted();
  assert.equal(fixed.status, 0, fixed.stderr);
  assert.match(fixed.stderr, /: fixed\n/);
});
