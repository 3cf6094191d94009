// What the commands say to a wrong call. Nothing here needs OpenArena.
import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder, throng } from '../../support/program.mjs';

test('a wrong call names its cause, and leaves nothing behind', () => {
  const env = { ...process.env, TMPDIR: scratchFolder(), THRONG_LOG: undefined };
  const run = ['run', '--server', '/no/such/server'];
  const calls = [
    [[...run, '--map', 'a;quit'], /--map is 'a;quit'/],
    [[...run, '--set', 'sv_hostname=a"b'], /--set is .*no quotes/],
    [[...run, '--set', 'SV_Master1=x'], /cannot change SV_Master1/],
    [[...run, '--udp', '127.0.0.1:65535', '--mirrors', '2'], /--mirrors is 2; use 0 to 1/],
    [[...run, '--files', '/no/such/folder'], /--files: .*no\/such\/folder/],
    [run, /no \/no\/such\/server; install/],
    [['mirror'], /--log is missing/],
    [['mirror', '--delay', '9999'], /--delay is 9999; use 0 to 600/],
    [['bots', 'nowhere'], /'nowhere' is not an address/],
    [['bots', '--set', 'name'], /KEY=VALUE/],
  ];
  for (const [args, complaint] of calls) {
    const { status, stderr } = throng(['quake', ...args], { env });
    assert.match(stderr, complaint);
    assert.equal(status, 2, stderr);
  }
  assert.deepEqual(readdirSync(env.TMPDIR), []);
});

test('bots fail when nothing answers', async (t) => {
  const silent = createSocket('udp4').bind(0, '127.0.0.1');
  t.after(() => silent.close());
  await once(silent, 'listening');
  const { status, stdout, stderr } = throng(['quake', 'bots', `127.0.0.1:${silent.address().port}`, '--wait', '0.2', '--json']);
  assert.equal(status, 1);
  assert.match(stderr, /no match answers/);
  assert.equal(JSON.parse(stdout).connected, 0);
});
