import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { statSync, writeFileSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng } from '../support/program.mjs';
import { eventually, startPeer } from './real_peers.mjs';

test('two peers meet, walk, talk and part', async (t) => {
  const folder = scratchFolder();
  const ann = await startPeer(t, folder, ['--name', 'Ann', '--at', '100,100']);
  const bo = await startPeer(t, folder, ['--name', 'Bø', '--at', '110,100', '--join', ann.address]);
  assert.equal(statSync(join(folder, 'throng-data/overlay.key')).mode & 0o777, 0o600);

  await bo.order({ walk: [110, 103] });
  await eventually('Ann sees Bø arrive', async () =>
    (await ann.state()).nearby.some(({ name, y, in_view }) => name === 'Bø' && in_view && Math.abs(y - 103) < 0.01),
  );
  await bo.order({ say: 'hei 👋' });
  const line = await eventually('Ann hears', async () => (await ann.state()).chat[0]);
  assert.deepEqual([line.name, line.text, line.private], ['Bø', 'hei 👋', false]);

  assert.equal(await bo.stop('SIGTERM'), 0, bo.output());
  await eventually('Ann is alone', async () => (await ann.state()).nearby.length === 0);
  assert.equal(await ann.stop('SIGINT'), 0, ann.output());
});

test('a peer refuses noise, wrong orders and other sites', async (t) => {
  const peer = await startPeer(t, scratchFolder(), []);
  const socket = createSocket('udp4');
  t.after(() => socket.close());
  for (const size of [1, 40, 1400]) socket.send(Buffer.alloc(size, 1), Number(peer.address.split(':')[1]), '127.0.0.1');
  await eventually('all are rejected', async () => (await peer.state()).rejected_datagrams === 3);

  for (const order of [null, { walk: [1] }, { fly: [1, 2] }, { say: '' }, { say: 'x'.repeat(801) }]) {
    assert.equal((await peer.order(order)).status, 400);
  }
  const statusWith = (headers) =>
    new Promise((resolve) => get(`${peer.url}v1/peer`, { headers }, (reply) => resolve(reply.resume().statusCode)));
  assert.equal(await statusWith({}), 200);
  assert.equal(await statusWith({ origin: 'http://elsewhere.example' }), 403);
  assert.equal(await statusWith({ host: 'elsewhere.example' }), 403);
});

test('wrong calls name their cause', async (t) => {
  const folder = scratchFolder();
  const member = await startPeer(t, scratchFolder(), []);
  writeFileSync(join(folder, 'short.key'), 'throng-overlay-key-1:abcd\n');
  for (const [flags, status, message] of [
    [['--join', member.address], 2, /overlay\.key: .*copy its key file from a member/],
    [['--key-file', 'short.key'], 2, /short\.key is not a key file/],
    [['--listen', '127.0.0.1'], 2, /--listen: /],
    [['--at', '5'], 2, /--at is '5'; use X,Y/],
    [['--listen', member.address], 1, /in use/],
    [['--http', new URL(member.url).host], 1, /127\.0\.0\.1/],
  ]) {
    const result = throng(['overlay', 'peer', ...flags], { cwd: folder, timeout: 30000 });
    assert.match(result.stderr, message);
    assert.equal(result.status, status, result.stderr);
  }
});
