// The HTTP routes of a running world.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join as joinPath } from 'node:path';
import { test } from 'node:test';
import { play } from '../support/player.mjs';
import { admin, metric, startWorld, until } from '../support/server.mjs';

const world = await startWorld(['--set', 'grace_seconds=3']);
const { url } = world;
const key = JSON.parse(readFileSync(joinPath(world.data, 'keys.json'))).admin_key;
const asAdmin = { authorization: `Bearer ${key}` };

async function post(path, body, headers = {}, to = url) {
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const response = await fetch(to + path, { method: 'POST', body: text, headers });
  return { status: response.status, ...(await response.json()) };
}

const join = (body, headers, to) => post('/v1/join', body, headers, to);

/** Sends bytes that `fetch` would not, and gives all that comes back. */
async function raw(request) {
  const socket = connect(new URL(url).port, '127.0.0.1');
  socket.write(request, 'latin1');
  let answer = '';
  for await (const bytes of socket) answer += bytes;
  return answer;
}

test('a bad join is refused, with the cause', async () => {
  const cases = [
    ['', 400, /send JSON/],
    ['{"name": ', 400, /send JSON/],
    ['['.repeat(60000), 400, /send JSON/],
    [{}, 400, /name/],
    [{ name: 5 }, 400, /name/],
    [{ name: '' }, 400, /1 to 64 bytes/],
    [{ name: 'é'.repeat(33) }, 400, /1 to 64 bytes/],
    [{ name: 'two\nlines' }, 400, /control characters/],
    [{ name: 'Ada', credential: { text: 'x' } }, 400, /credential/],
    [{ name: 'Ada', account: 7 }, 400, /account/],
    [{ name: 'Ada', credential: `1.${'0'.repeat(64)}.ada` }, 401, /not from this world/],
    [{ name: 'Ada', account: 'ada' }, 401, /admin key/],
  ];
  for (const [body, status, cause] of cases) {
    const answer = await join(body);
    assert.equal(answer.status, status, JSON.stringify(body).slice(0, 80));
    assert.match(answer.error, cause);
  }
  assert.equal((await fetch(`${url}/v1/join`)).status, 405);
});

test('odd requests get an answer', async () => {
  const head = 'HTTP/1.1\r\nConnection: close\r\nHost:';
  const rawJoin = (more) => raw(`POST /v1/join ${head} ${more}\r\n\r\n{"name":"A"}`);
  assert.match(await rawJoin('a\r\nContent-Length: 65537'), /^HTTP\/1.1 413 .*at most 65536/s);
  for (const host of ['\xff\xfe', 'a b', '[', 'x'.repeat(300), '%ff']) {
    const answer = await rawJoin(`${host}\r\nContent-Length: 12`);
    assert.match(answer, /"websocket_url":"ws:\/\/[\w%.:]+\/v1\/play"/);
  }
  const expecting = await rawJoin('a\r\nExpect: 100-continue\r\nContent-Length: 12');
  assert.match(expecting, /^HTTP\/1.1 100 .*HTTP\/1.1 200/s);
  for (const path of ['/../world.yaml', '/%2e%2e/world.yaml', '/..%2fworld.yaml', '/%ff'])
    assert.match(await raw(`GET ${path} ${head} a\r\n\r\n`), /^HTTP\/1.[01] 40[34]/);
});

test('each join gives a fresh token', async () => {
  const first = await join({ name: 'é'.repeat(32), credential: null });
  const second = await join({ name: 'Ada', credential: first.credential });
  assert.equal(Buffer.from(first.connect_token, 'base64').length, 2048);
  assert.notEqual(second.connect_token, first.connect_token);
  assert.equal(second.account, first.account);
  const forged = first.credential.replace(first.account, 'someone-else');
  assert.equal((await join({ name: 'Ada', credential: forged })).status, 401);
  assert.equal((await join({ name: 'Ada', account: 'ada' }, asAdmin)).account, 'ada');
});

test('a credential gets the same avatar within the grace period and after it, and a name never', async (t) => {
  const first = await play(t, { url, name: 'Ada' });
  const { credential, avatar } = first;
  const namesake = await play(t, { url, name: 'Ada' });
  assert.notEqual(namesake.avatar, avatar);

  const second = await play(t, { url, name: 'Ada', credential });
  assert.equal(second.avatar, avatar);
  await until('the first to be turned out', () => first.state === 'refused');
  assert.match(first.reason, /joined from somewhere else/);
  second.close();
  const third = await play(t, { url, name: 'Ada', credential });
  assert.equal(third.avatar, avatar);

  third.close();
  const avatars = async () => (await admin(world, 'status')).shards.at(-1).players;
  await until('two avatars', async () => (await avatars()) === 2);
  await until('the grace period to end', async () => (await avatars()) === 1);
  assert.equal((await play(t, { url, name: 'Ada', credential })).avatar, avatar);
});

test('admin routes need the key, and a sound body', async () => {
  for (const authorization of ['', 'Bearer ', key, `Bearer ${key}0`, `Bearer ${key.slice(1)}`]) {
    const headers = { authorization };
    assert.equal((await fetch(`${url}/v1/admin/status`, { headers })).status, 401);
    assert.equal((await post('/v1/admin/split', { shard: 2 }, headers)).status, 401);
  }
  for (const [action, body, status, cause] of [
    ['split', 'two', 400, /send JSON/],
    ['split', { shard: '2' }, 400, /'shard' must be an id/],
    ['merge', { shard: 2 }, 400, /'other' must be an id/],
    ['move', { shard: 2, node: -1 }, 400, /'node' must be an id/],
    ['explode', {}, 404, /no change called 'explode'/],
  ]) {
    const answer = await post(`/v1/admin/${action}`, body, asAdmin);
    assert.equal(answer.status, status);
    assert.match(answer.error, cause);
  }
  assert.equal((await admin(world, 'status')).shards.length, 2);
});

test('health, metrics and the page are served', async () => {
  await until('good health', async () => (await fetch(`${url}/healthz`)).ok);
  for (const name of ['tick_seconds_count', 'sent_bytes_total', 'entities'])
    assert.ok((await metric(world, `throng_${name}`)) > 0, name);
  for (const path of ['//v1//world', '/?from=100%&by=%e9']) assert.equal((await fetch(url + path)).status, 200, path);
  assert.match((await fetch(url)).headers.get('content-type'), /^text\/html/);
  const about = await (await fetch(`${url}/v1/world`)).json();
  assert.deepEqual(about, { world: 'realm', tick_rate: 25 });
});

test('each route of the OpenAPI document exists', async () => {
  const document = await (await fetch(`${url}/v1/openapi.yaml`)).text();
  const routes = [...document.matchAll(/^ {2}(\/[^{\s]*):\n {4}(get|post):/gm)];
  assert.ok(routes.length >= 20);
  for (const [, path, method] of routes) {
    const body = method === 'post' ? '{}' : undefined;
    const { status } = await fetch(url + path, { method, body, headers: asAdmin });
    assert.ok(status !== 404 && status !== 405, `${method} ${path}: ${status}`);
  }
});

test('a world without guests takes only accounts', async (t) => {
  const closed = await startWorld(['ledger', '--set', 'guests=false']);
  t.after(() => closed.stop('SIGKILL'));
  assert.match((await join({ name: 'Ada' }, {}, closed.url)).error, /takes no guests/);
  const { credential } = await join({ name: 'Ada' });
  assert.equal((await join({ name: 'Ada', credential }, {}, closed.url)).status, 401);
});

test('it stops cleanly with a player connected', async (t) => {
  t.after(() => world.stop('SIGKILL'));
  await play(t, { url, name: 'Last' });
  assert.equal(await world.stop('SIGTERM'), 0, world.errors());
});
