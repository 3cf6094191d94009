// What is recorded can be read from any point, and agrees with the world.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng } from '../support/program.mjs';
import { admin, metricsText, startWorld, until } from '../support/server.mjs';

const file = join(scratchFolder(), 'bank.rec');

function dump(path, ...flags) {
  const { status, stdout, stderr } = throng(['replay', path, '--json', ...flags]);
  assert.equal(status, 0, stderr);
  const [head, ...lines] = stdout.trimEnd().split('\n').map(JSON.parse);
  const entities = new Map();
  for (const { op, id, type, fields } of lines) {
    assert.equal(entities.has(id), op !== 'spawn', `${op} of ${id}`);
    if (op === 'destroy') entities.delete(id);
    else entities.set(id, { type, ...entities.get(id), ...fields });
  }
  return { head, lines, entities, stderr };
}

test('seeking gives what reading from the start does', async (t) => {
  const settings = ['tick_rate=200', 'restless=1', 'statues=20', 'grace_seconds=60'];
  const flags = ['--record', file, '--shards', '3', '--bots', '4'];
  const world = await startWorld(['bank', ...flags, ...settings.flatMap((each) => ['--set', each])]);
  t.after(() => world.stop('SIGKILL'));
  await admin(world, 'events', { id: '1', name: 'teller', type: 'gift', fields: { gold: 77 } });
  await admin(world, 'split', { shard: 2 });
  const frames = async () => (await metricsText(world)).match(/_count\{shard="1"\} (\d+)/)[1];
  await until('several keyframes', async () => (await frames()) > 900);
  assert.equal(await world.stop(), 0);

  const { head, lines, entities } = dump(file);
  assert.deepEqual([head.world, head.tick_rate], ['bank', 200]);
  const census = (type) => [...entities.values()].filter((each) => each.type === type);
  assert.deepEqual(['statue', 'customer', 'wallet'].map((type) => census(type).length), [20, 4, 4]);
  assert.equal(census('teller')[0].gold, 77);
  assert.ok(lines.filter(({ fields }) => fields?.position).length > 100);
  assert.ok(!lines.some(({ op }) => op === 'destroy'), 'no hand-off shows');
  for (const share of [0.3, 0.95]) {
    const at = `${((head.last_tick - head.first_tick) / 200) * share}`;
    assert.deepEqual(dump(file, '--from', at, '--to', at).entities, dump(file, '--to', at).entities);
  }
});

test('a damaged file gives what it can, and another file is left alone', () => {
  const bytes = readFileSync(file);
  const other = join(scratchFolder(), 'other');
  writeFileSync(other, bytes.subarray(0, bytes.length - 9));
  const { head, stderr } = dump(other);
  assert.ok(head.last_tick < dump(file).head.last_tick);
  assert.match(stderr, /cut short/);

  writeFileSync(other, 'precious');
  assert.match(throng(['replay', other]).stderr, /other is no recording/);
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
  assert.equal(throng(['run', 'bank', ...places, '--record', other]).status, 2);
  assert.equal(readFileSync(other, 'utf8'), 'precious');
});

test('a recording is private, and keeps the earlier ones of its name', async () => {
  const first = readFileSync(file);
  for (let run = 0; run < 2; run++) await (await startWorld(['bank', '--record', file])).stop();
  const paths = readdirSync(dirname(file)).map((name) => join(dirname(file), name));
  assert.equal(paths.length, 3);
  assert.match(paths.find((path) => readFileSync(path).equals(first)), /bank\.\d{8}-\d{6}\.rec$/);
  for (const path of paths) assert.equal(statSync(path).mode & 0o777, 0o600);
});
