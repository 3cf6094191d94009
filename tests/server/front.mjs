// How players reach a world: TLS, a public address, and the limit on joins.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { request } from 'node:https';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { makeCertificate } from '../support/certificate.mjs';
import { scratchFolder, throng, throngJson } from '../support/program.mjs';
import { startWorld } from '../support/server.mjs';

const postJoin = (url, headers) => fetch(`${url}/v1/join`, { method: 'POST', headers, body: '{"name":"A"}' });

test('HTTP and WebSocket are served over TLS', async (t) => {
  const { cert, key } = makeCertificate();
  const other = makeCertificate();
  const world = await startWorld(['bank', '--cert', cert, '--key', key]);
  t.after(() => world.stop());
  const ca = readFileSync(cert);
  const joining = request(`${world.url}/v1/join`, { ca, method: 'POST' }).end('{"name":"A"}');
  const granted = await json((await once(joining, 'response'))[0]);
  assert.equal(granted.websocket_url, `${world.url.replace('https', 'wss')}/v1/play`);

  const headers = { connection: 'Upgrade', upgrade: 'websocket', 'sec-websocket-version': 13 };
  headers['sec-websocket-key'] = Buffer.alloc(16).toString('base64');
  const [, socket] = await once(request(`${world.url}/v1/play`, { ca, headers }).end(), 'upgrade');
  socket.write(Buffer.from([0x82, 0xfe, 8, 0, 0, 0, 0, 0]));
  socket.write(Buffer.from(granted.connect_token, 'base64'));
  assert.equal((await once(socket, 'data'))[0][0], 0x82, 'a snapshot comes');
  socket.destroy();

  const status = ['admin', 'status', '--url', world.url, '--data', world.data];
  const trusting = (file) => ({ env: { ...process.env, THRONG_CERT: file } });
  assert.equal(throngJson(status, trusting(cert)).world, 'bank');
  assert.match(throng(status).stderr, /set THRONG_CERT/);
  assert.match(throng(status, trusting(other.cert)).stderr, /set THRONG_CERT/);

  for (const [flags, message] of [
    [['--cert', cert], /both --cert and --key/],
    [['--cert', `${cert}x`, '--key', key], /cert\.pemx: No such file/],
    [['--cert', cert, '--key', other.key], /key\.pem: key values mismatch/],
    [['--advertise', 'ftp://x/y'], /--advertise is/],
  ]) {
    const refused = throng(['run', 'bank', '--data', scratchFolder(), ...flags]);
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, message);
  }
});

test('joins give the advertised address', async (t) => {
  const world = await startWorld(['bank', '--advertise', 'https://localhost']);
  t.after(() => world.stop());
  const granted = await (await postJoin(world.url)).json();
  assert.equal(granted.websocket_url, 'wss://localhost:443/v1/play');
  assert.match(granted.udp, /^127\.0\.0\.1:\d+$/);

  const hidden = await startWorld(['bank', '--advertise', '127.0.0.9']);
  t.after(() => hidden.stop());
  const { udp, websocket_url } = await (await postJoin(hidden.url)).json();
  assert.match(udp, /^127\.0\.0\.9:\d+$/);
  assert.equal(websocket_url, `ws://127.0.0.9:${new URL(hidden.url).port}/v1/play`);
});

test('one address gets only so many joins, unless it has the admin key', async (t) => {
  const world = await startWorld(['bank', '--set', 'joins_per_second=0.01']);
  t.after(() => world.stop());
  assert.deepEqual([(await postJoin(world.url)).status, (await postJoin(world.url)).status], [200, 429]);
  const key = JSON.parse(readFileSync(join(world.data, 'keys.json'))).admin_key;
  assert.equal((await postJoin(world.url, { authorization: `Bearer ${key}` })).status, 200);
});
