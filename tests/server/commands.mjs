// throng run, bots and admin, as they are typed.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../support/program.mjs';
import { freePort, startWorld } from '../support/server.mjs';

const data = ['--data', scratchFolder()];
const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', ...data];

function refuses(args, code, message, env = {}) {
  const options = { timeout: 60000, env: { ...process.env, THRONG_LOG: undefined, ...env } };
  const { status, stdout, stderr } = throng(args, options);
  assert.deepEqual([status, stdout], [code, ''], `${args.join(' ')}: ${stderr}`);
  assert.match(stderr, message);
}

test('run serves bots and admin until Ctrl-C', async (t) => {
  const world = await startWorld(['--shards', '2']);
  t.after(() => world.stop('SIGKILL'));
  const bots = throngJson(['bots', world.url, '--count', '5', '--for', '2']);
  assert.deepEqual([bots.connected, bots.errors], [5, 0]);
  assert.ok(bots.snapshots_per_second > 0 && bots.input_latency_ms_p99 > 0);

  const at = ['--url', world.url, '--data', world.data];
  assert.match(throng(['admin', 'status', ...at]).stdout, /zone +running/);
  refuses(['admin', 'split', '1', ...at], 2, /shard 1 is not a zone/);
  refuses(['admin', 'split', '99', ...at], 2, /no open shard 99/);
  refuses(['admin', 'split', 'two', ...at], 2, /'two' is not an id/);
  refuses(['admin', 'move', '2', ...at], 2, /no other node/);
  refuses(['admin', 'status', ...at], 2, /admin key/, { THRONG_ADMIN_KEY: 'wrong' });
  assert.equal(await world.stop('SIGINT'), 0, world.errors());
  refuses(['admin', 'status', ...at], 1, /is a world running there/);
  refuses(['bots', world.url], 1, /is a world running there/);
});

test('--for stops it, and its keys are private and kept', () => {
  const file = join(data[1], 'keys.json');
  const [first, second] = [1, 2].map(() => {
    const { status, stdout, stderr } = throng(['run', 'ledger', ...places, '--for', '0.1']);
    assert.equal(status, 0, stderr);
    assert.match(stdout, /^http:\/\/127\.0\.0\.1:\d+\/\n$/);
    return readFileSync(file, 'utf8');
  });
  assert.equal(first, second);
  assert.equal(statSync(file).mode & 0o777, 0o600);
});

test('a busy port is named', async (t) => {
  const tcp = createServer().listen(0, '127.0.0.1');
  const udp = createSocket('udp4').bind(0, '127.0.0.1');
  t.after(() => (tcp.close(), udp.close()));
  await Promise.all([once(tcp, 'listening'), once(udp, 'listening')]);
  for (const [flag, socket] of [['--http', tcp], ['--udp', udp]]) {
    const busy = `127.0.0.1:${socket.address().port}`;
    const args = places.map((word, index) => (places[index - 1] === flag ? busy : word));
    refuses(['run', 'ledger', ...args], 1, new RegExp(`${busy}: address already in use`));
  }
});

test('a bad call names its cause', async () => {
  const run = ['run', 'ledger', ...places];
  refuses(['run', '--http', 'nowhere', ...data], 2, /--http: 'nowhere' is not an address/);
  refuses([...run, '--bots', '-1'], 2, /--bots/);
  refuses([...run, '--shards', '0'], 2, /--shards is 0/);
  refuses([...run, '--set', 'tickrate=5'], 2, /tick_rate/);
  refuses([...run, '--log', 'memory'], 2, /not a Redis URL/);
  refuses(['run', join(data[1], 'absent'), ...places], 2, /world\.yaml/);
  refuses(['bots'], 2, /URL/);
  refuses(['node'], 2, /--log is missing/);
  refuses(['mirror', '--log', `redis://127.0.0.1:${await freePort()}`], 1, /cannot use Redis at/);

  const damaged = scratchFolder();
  writeFileSync(join(damaged, 'keys.json'), '{"version": 1');
  refuses([...run.slice(0, -1), damaged], 2, /keys\.json/);
  assert.equal(readFileSync(join(damaged, 'keys.json'), 'utf8'), '{"version": 1');
});
