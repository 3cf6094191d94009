// How the WebSocket client joins, retries and moves. Node.js 18 has no WebSocket, so the network
// and the timers are stand-ins here; tests/examples/realm/ runs the client in a browser against a server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setImmediate as settle } from 'node:timers/promises';
import { mail, Script } from '../vectors/script.mjs';
import { blob, text } from '../vectors/wire.mjs';
import { Client } from './sdk.mjs';

const ADMISSION = {
  connect_token: 'AQID',
  websocket_url: 'ws://first/',
  credential: 'secret',
  account: 'a1',
};

/** Joins are answered with these statuses in turn, and then with success. */
function begin(context, statuses = [], options = {}) {
  const [joins, sockets, timers] = [[], [], new Set()];
  context.mock.method(globalThis, 'setTimeout', (run, ms = 0) =>
    [...timers.add({ run, ms })].at(-1),
  );
  context.mock.method(globalThis, 'clearTimeout', (timer) => timers.delete(timer));
  globalThis.fetch = async (url, { body }) => {
    joins.push(JSON.parse(body));
    const status = statuses.shift() ?? 200;
    return {
      status,
      ok: status === 200,
      json: async () => (status === 200 ? ADMISSION : { error: `status ${status}` }),
    };
  };
  globalThis.WebSocket = class {
    static OPEN = 1;
    readyState = 1;
    sent = [];
    mirror = new Script('');
    constructor(url) {
      this.url = url;
      this.mirror.deliver = (payload) => (
        this.onmessage({ data: Uint8Array.from(payload).buffer }),
        this.mirror
      );
      sockets.push(this);
    }
    send(bytes) {
      this.sent.push([...bytes]);
    }
    close() {
      this.readyState = 3;
    }
  };
  /** Fires the one timer, and gives how long it was for. */
  async function wait() {
    assert.equal(timers.size, 1);
    const [timer] = timers;
    timers.clear();
    timer.run();
    await settle();
    return timer.ms;
  }
  const client = new Client({ name: 'Ada', url: 'http://127.0.0.1', ...options });
  return { client, joins, sockets, timers, wait };
}

test('it presents its token, and replies to each beat with no timer', async (context) => {
  const { client, sockets, wait } = begin(context);
  await wait();
  sockets[0].onopen();
  sockets[0].mirror.welcome().sections().sections();
  assert.equal(client.state, 'playing');
  assert.deepEqual(sockets[0].sent[0], [1, 2, 3]);
  assert.deepEqual(
    sockets[0].sent.slice(1).map((reply) => reply[1]),
    [1, 2, 3],
  );

  client.send('ping', { n: 1 });
  client.send('ping', { n: 2 });
  await settle();
  assert.equal(sockets[0].sent.length, 5, 'inputs go at once, and together');
});

test('it acknowledges mail before a listener can close it, or the page', async (context) => {
  const { client, sockets, wait } = begin(context);
  await wait();
  const [{ mirror, sent }] = sockets;
  const acknowledged = () => Buffer.from(sent.at(-1)).readUInt32LE(7);
  mirror.welcome();
  const before = acknowledged();
  let whenHeard;
  client.onEvent('note', () => {
    whenHeard = acknowledged();
    client.close();
  });
  mirror.notices(mail(1, 7));
  assert.equal(whenHeard, before + mail(1, 7).length);
});

test('an input that is sent just before closing goes out', async (context) => {
  const { client, sockets, wait } = begin(context);
  await wait();
  sockets[0].mirror.welcome();
  client.send('ping', { n: 77 });
  client.close();
  assert.equal(sockets[0].sent.at(-1).at(-1), 77);
});

test('it backs off while the join answers 503', async (context) => {
  const { client, sockets, wait } = begin(context, Array(8).fill(503));
  await wait();
  assert.deepEqual([client.state, client.reason], ['lost', 'status 503']);
  for (const most of [250, 500, 1000, 2000, 4000, 8000, 8000, 8000]) {
    const ms = await wait();
    assert.ok(ms >= most / 2 && ms <= most, `${ms} ms`);
  }
  assert.equal(sockets.length, 1);
});

test('it rejoins with its credential after a close, a silence or a notice', async (context) => {
  const { client, joins, sockets, wait } = begin(context);
  await wait();
  for (const [cut, reason] of [
    [(socket) => socket.onclose(), 'the connection closed'],
    [wait, 'the server fell silent'],
    [(socket) => socket.mirror.notices(blob([5, 1, ...text('draining')])), 'draining'],
  ]) {
    const socket = sockets.at(-1);
    socket.mirror.welcome();
    await cut(socket);
    assert.deepEqual([client.state, client.reason, socket.readyState], ['lost', reason, 3]);
    assert.ok((await wait()) <= 250);
  }
  assert.deepEqual(joins, [
    { name: 'Ada' },
    ...Array(3).fill({ name: 'Ada', credential: 'secret' }),
  ]);
});

test('it follows a redirect without joining again', async (context) => {
  const { client, joins, sockets, wait } = begin(context);
  await wait();
  const token = Array(2048).fill(9);
  sockets[0].mirror.notices(blob([4, ...token, ...text('ws://second/')]));
  sockets[1].onopen();
  sockets[1].mirror.welcome();
  assert.deepEqual(
    [sockets[0].readyState, sockets[1].url, sockets[1].sent[0]],
    [3, 'ws://second/', token],
  );
  assert.deepEqual([client.state, joins.length], ['playing', 1]);
});

test('a refused join is final', async (context) => {
  const { client, timers, wait } = begin(context, [401], { credential: 'stale' });
  await wait();
  assert.deepEqual(
    [client.state, client.joinStatus, client.credential, timers.size],
    ['refused', 401, 'stale', 0],
  );
});

test('a schema that fails its expectations is final', async (context) => {
  const { client, sockets, timers, wait } = begin(context, [], { expects: 'dragon' });
  await wait();
  sockets[0].mirror.welcome();
  assert.deepEqual([client.state, sockets[0].readyState, timers.size], ['refused', 3, 0]);
  assert.match(client.reason, /needs dragon/);
});

test('closing it during a join opens nothing', async (context) => {
  const { client, sockets, timers, wait } = begin(context);
  const joining = wait();
  client.close();
  await joining;
  assert.deepEqual([client.state, sockets.length, timers.size], ['idle', 0, 0]);
});
