// Bad packets over UDP and WebSocket are counted and dropped, while bots play on.
import assert from 'node:assert/strict';
import { createCipheriv, createDecipheriv } from 'node:crypto';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { test } from 'node:test';
import { program } from '../support/program.mjs';
import { metric, start, startWorld, until } from '../support/server.mjs';
import { WebSocket } from '../support/websocket.mjs';

const world = await startWorld(['ledger']);
const bots = start(program, ['bots', world.url, '--count', '5', '--for', '0', '--json']);
const players = (count) =>
  until(`${count} players`, async () => (await metric(world, 'throng_players')) === count);
await players(5);

async function join() {
  const response = await fetch(`${world.url}/v1/join`, { method: 'POST', body: '{"name":"Eve"}' });
  const answer = await response.json();
  return { ...answer, token: Buffer.from(answer.connect_token, 'base64') };
}

async function isDropped(reason, send) {
  const drops = () => metric(world, 'throng_drops_total', `"${reason}"`);
  const before = await drops();
  await send();
  await until(`a drop as ${reason} from ${send}`, async () => (await drops()) > before, 20);
}

/** netcode by its standard, for a token that names one IPv4 server and sequences below 256. */
function netcode(token) {
  const [head, keys] = [token.subarray(0, 21), token.subarray(1100)];
  const begin = (create, key, prefix, sequence) => {
    const nonce = Buffer.alloc(12).fill(sequence, 4, 4 + sequence.length);
    const cipher = create('chacha20-poly1305', key, nonce, { authTagLength: 16 });
    return cipher.setAAD(Buffer.concat([head, Buffer.of(prefix)]));
  };
  return {
    request: Buffer.concat([Buffer.of(0), head, token.subarray(29, 1085)]),
    seal(type, sequence, data) {
      const cipher = begin(createCipheriv, keys.subarray(0, 32), 16 | type, Buffer.of(sequence));
      const sealed = [cipher.update(data), cipher.final(), cipher.getAuthTag()];
      return Buffer.concat([Buffer.of(16 | type, sequence), ...sealed]);
    },
    open(packet) {
      const at = 1 + (packet[0] >> 4);
      const sequence = packet.subarray(1, at);
      const cipher = begin(createDecipheriv, keys.subarray(32, 64), packet[0], sequence);
      cipher.setAuthTag(packet.subarray(-16));
      return Buffer.concat([cipher.update(packet.subarray(at, -16)), cipher.final()]);
    },
  };
}

test('over UDP', async (t) => {
  const { token, udp } = await join();
  const [own, stranger] = [1, 2].map(() => createSocket('udp4').bind(0, '127.0.0.1'));
  t.after(() => (own.close(), stranger.close()));
  const send = (bytes, from = own) => from.send(bytes, udp.split(':')[1], '127.0.0.1');
  const { request, seal, open } = netcode(token);
  const spoil = (bytes) => bytes.map((byte, at) => byte ^ (at === bytes.length - 1));
  const reply = seal(5, 1, Buffer.alloc(11));

  await isDropped('malformed', () => send(Buffer.alloc(0)));
  await isDropped('malformed', () => send(request.subarray(0, 500)));
  await isDropped('oversized', () => send(Buffer.alloc(9000, 0x15)));
  await isDropped('unauthenticated', () => send(spoil(request)));
  await isDropped('unauthenticated', () => send(reply));

  send(request);
  send(seal(3, 0, open((await once(own, 'message'))[0])));
  await players(6);
  send(reply);
  await isDropped('replayed', () => send(reply));
  await isDropped('replayed', () => send(request, stranger));
  await isDropped('unauthenticated', () => send(seal(5, 2, Buffer.alloc(11)), stranger));
  await isDropped('unauthenticated', () => send(spoil(seal(5, 3, Buffer.alloc(11)))));
  await isDropped('malformed', () => send(seal(5, 4, Buffer.alloc(3))));
  const forgeries = () => metric(world, 'throng_drops_total', 'unauthenticated');
  const before = await forgeries();
  for (const sequence of [5, 6, 7]) send(seal(6, sequence, Buffer.alloc(0)));
  await players(5);
  await isDropped('replayed', () => send(request));
  assert.equal(await forgeries(), before, 'a repeated goodbye is no drop');
});

test('over WebSocket', async () => {
  const { token, websocket_url } = await join();
  const open = async (first) => {
    const socket = new WebSocket(websocket_url);
    socket.closed = new Promise((resolve) => (socket.onclose = resolve));
    await new Promise((resolve) => (socket.onopen = resolve));
    socket.send(first);
    return socket;
  };
  const isTurnedAway = (reason, first) => isDropped(reason, async () => (await open(first)).closed);
  await isTurnedAway('malformed', Buffer.from('hello'));
  await isTurnedAway('malformed', Buffer.alloc(0));
  await isTurnedAway('unauthenticated', token.map((byte, at) => byte ^ (at === 500)));
  await isTurnedAway('oversized', Buffer.alloc(20000));

  const socket = await open(token);
  await players(6);
  await isTurnedAway('replayed', token);
  await isDropped('malformed', () => socket.send(Buffer.alloc(3)));
  await isDropped('oversized', () => socket.send(Buffer.alloc(1201)));
  await isDropped('oversized', () => socket.send(Buffer.alloc(20000)));
  await socket.closed;
  await players(5);
});

test('the bots noticed nothing', async (t) => {
  t.after(() => world.stop('SIGKILL'));
  assert.equal(await bots.stop(), 0, bots.errors());
  const { connected, reconnects, errors } = JSON.parse(bots.output());
  assert.deepEqual({ connected, reconnects, errors }, { connected: 5, reconnects: 0, errors: 0 });
  assert.equal(await world.stop(), 0, world.errors());
});
