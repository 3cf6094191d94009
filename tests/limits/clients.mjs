// Slow, greedy and odd clients are turned away, while an ordinary one is served.
import assert from 'node:assert/strict';
import { cpSync, readdirSync, truncateSync, writeFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { play } from '../support/player.mjs';
import { program, scratchFolder } from '../support/program.mjs';
import { until } from '../support/server.mjs';
import { KEY, ask, dial, serve } from './servers.mjs';

const head = (route, ...headers) => [`${route} HTTP/1.1`, 'Host: 127.0.0.1', ...headers, '', ''].join('\r\n');
const post = (route, body) => head(`POST ${route}`, `Content-Length: ${body.length}`) + body;
const upgrade = (path) =>
  head(`GET ${path}`, 'Connection: Upgrade', 'Upgrade: websocket', 'Sec-WebSocket-Version: 13', `Sec-WebSocket-Key: ${btoa('0123456789abcdef')}`);
/** A frame's head, with a mask of zero. */
const frame = (first, size) => String.fromCharCode(first, ...(size < 126 ? [128 | size] : [254, size >> 8, size & 255]), 0, 0, 0, 0);
const isServed = async (server) => assert.equal((await ask(server, 'GET /healthz')).status, 200);
const descriptorsOf = ({ child }) => readdirSync(`/proc/${child.pid}/fd`).length;

/** Sends `drip` twice a second for as long as the server listens, and gives all that it said. */
async function trickle(server, opening, drip) {
  const { socket, closed } = dial(server, opening);
  const timer = setInterval(() => socket.write(drip, 'latin1'), 500);
  return closed.finally(() => clearInterval(timer));
}

/** The example world, whose page has a file of 2 GB. */
function worldWithLargeFile() {
  const folder = scratchFolder();
  cpSync(join(dirname(program), 'worlds/realm'), folder, { recursive: true, dereference: true });
  writeFileSync(join(folder, 'page/large.wasm'), '');
  truncateSync(join(folder, 'page/large.wasm'), 64e6);
  return folder;
}

const DOORS = { world: '/v1/join', puzzles: '/v1/puzzles/tokens', forecast: '/v1/scale', overlay: '/v1/peer' };

async function refusesWhatIsTooLarge(t, kind) {
  const server = await serve(t, kind);
  const door = DOORS[kind];
  const cases = [
    [head(`POST ${door}`, 'Content-Length: 65537'), /^HTTP\/1.1 413 .*at most 65536 bytes/s],
    [head(`POST ${door}`, `Content-Length: ${'9'.repeat(40)}`), /^HTTP\/1.1 413 /],
    [head('GET /', 'Content-Length: 1000000000'), /^HTTP\/1.1 413 /],
    [head(`POST ${door}`, 'Transfer-Encoding: chunked'), /^HTTP\/1.1 411 .*Content-Length/s],
    [head('GET /', `Cookie: ${'x'.repeat(16384)}`), /^$/],
    [head(`GET /${'x'.repeat(16384)}`), /^$/],
    [head('CONNECT 127.0.0.1:1'), /^$/],
  ];
  for (const [request, answer] of cases) assert.match(await dial(server, request).closed, answer, request.slice(0, 80));
  const deep = await ask(server, `POST ${door}`, { key: KEY, body: '['.repeat(65536) });
  assert.equal(deep.status, 400);
  if (kind !== 'overlay') assert.match(deep.error, /maximum parsing depth/);
}

async function servesOddRequests(t) {
  const server = await serve(t, 'puzzles');
  const token = post(DOORS.puzzles, '{}');
  for (const pipeline of [token.repeat(3), head('GET /healthz') + token + head('GET /healthz')]) {
    await dial(server, pipeline).closed;
    await isServed(server);
  }
  assert.match(await dial(server, head(`POST ${DOORS.puzzles}`)).closed, /^HTTP\/1.1 200 /);
  const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': 'AAMAAABk' };
  assert.equal((await ask(server, `POST ${DOORS.puzzles}`, { headers, body: {} })).status, 200);
  const late = await ask(server, `GET /v1/puzzles/history?note=${'x'.repeat(5000)}&player=ada&limit=1001`, { key: KEY });
  assert.match(late.error, /limit must be .* to 1000/);
}

async function dropsSlowClients(t) {
  const world = await serve(t, 'world', [worldWithLargeFile()]);
  const player = await play(t, { url: world.url, name: 'Ada' });
  const cases = {
    silence: ['', '', /^$/],
    'slow headers': ['GET / HTTP/1.1\r\nCookie: ', 'x', /^$/],
    'a slow body': [head('POST /v1/join', 'Content-Length: 60000'), ' ', /^(HTTP\/1.1 408 |$)/],
    'no body': [head('POST /v1/join', 'Content-Length: 60000'), '', /^HTTP\/1.1 408 .*within 15 s/s],
    'no second request': [head('GET /v1/ping'), '', /^HTTP\/1.1 200 /],
    'a socket with no token': [upgrade('/v1/play'), frame(0x89, 0), /^HTTP\/1.1 101 /],
    'a message with no end': [upgrade('/v1/play') + frame(0x02, 0), frame(0x00, 0), /^HTTP\/1.1 101 /],
  };
  const slow = Object.entries(cases).map(async ([name, [opening, drip, answer]]) =>
    assert.match(await trickle(world, opening, drip), answer, name),
  );

  const before = descriptorsOf(world);
  const deaf = Array.from({ length: 50 }, () => dial(world, head('GET /large.wasm')).socket.pause());
  t.after(() => deaf.forEach((socket) => socket.destroy()));
  await until('the downloads to begin', () => descriptorsOf(world) >= before + 50);
  await isServed(world);
  await play(t, { url: world.url, name: 'Bo' });
  await Promise.all(slow);
  await until('the unread downloads to end', () => descriptorsOf(world) < before + 25);
  assert.equal(player.state, 'playing');

  const talker = dial(world, upgrade('/v1/play'));
  await until('the socket to open', () => talker.heard());
  talker.socket.write(frame(0x82, 8193) + 'x'.repeat(8193), 'latin1');
  assert.ok((await talker.closed).endsWith('\x88\x02\x03\xf1'), 'it closes with 1009');
}

async function dropsPlayerWhoNeverReads(t) {
  const world = await serve(t, 'world');
  const { connect_token: token } = await ask(world, 'POST /v1/join', { body: { name: 'Deaf' } });
  const deaf = dial(world, upgrade('/v1/play'));
  await until('the socket to open', () => deaf.heard());
  deaf.socket.pause().write(frame(0x82, 2048) + atob(token), 'latin1');
  // It keeps talking, but acknowledges nothing.
  const timer = setInterval(() => deaf.socket.write(frame(0x82, 11) + '\0'.repeat(11), 'latin1'), 500);
  t.after(() => (clearInterval(timer), deaf.socket.destroy()));
  const players = async () => (await ask(world, 'GET /v1/admin/status', { key: KEY })).mirrors[0].players;
  await until('it to be let in', async () => (await players()) === 1);
  await until('it to be dropped', async () => (await players()) === 0, 120);
}

async function makesRoomForNewcomers(t) {
  const server = await serve(t, 'puzzles', [], { descriptors: 400 });
  const idlers = [];
  t.after(() => idlers.forEach(({ socket }) => socket.destroy()));
  for (let round = 0; round < 10; round++) {
    for (let count = 0; count < 50; count++) idlers.push(dial(server, head('POST /v1/puzzles/tokens', 'Content-Length: 60000')));
    await isServed(server);
  }
  // Slow clients are dropped anyway after 15 s.
  await until('descriptors to be spare for its own files', () => descriptorsOf(server) < 250, 10);
}

/** Asks until it is refused, and gives the refusal. */
async function flood(server, route, options) {
  const agent = new Agent({ keepAlive: true, maxSockets: 32 });
  let refusal;
  for (let round = 0; !refusal && round < 200; round++) {
    const answers = await Promise.all(Array.from({ length: 100 }, () => ask(server, route, { ...options, agent })));
    refusal = answers.find(({ status }) => status !== 200);
  }
  agent.destroy();
  assert.equal(refusal?.status, 429, refusal?.text);
  return refusal.error;
}

async function limitsRates(t) {
  const world = await serve(t, 'world', ['--set', 'joins_per_second=0.5']);
  const { token } = await ask(world, 'POST /v1/puzzles/tokens', { body: {} });
  for (const [route, body] of [['POST /v1/join', { name: 'Ada' }], ['POST /v1/puzzles/tokens', {}]]) {
    assert.match(await flood(world, route, { body }), /over 0.5 \w+ a second/);
    assert.equal((await ask(world, route, { body, key: KEY })).status, 200);
  }
  assert.match(await flood(world, 'GET /v1/puzzles/history', { key: token }), /over 50 requests a second/);
  assert.equal((await ask(world, 'GET /v1/puzzles/history?player=ada', { key: KEY })).status, 200);
}

test('limits on clients', { timeout: 300000 }, async (t) => {
  for (const kind of Object.keys(DOORS)) await t.test(`${kind} refuses what is too large`, (t) => refusesWhatIsTooLarge(t, kind));
  for (const each of [servesOddRequests, makesRoomForNewcomers, limitsRates]) await t.test(each.name, each);
});

test('limits of time', { timeout: 300000, concurrency: true }, async (t) => {
  await Promise.all([dropsSlowClients, dropsPlayerWhoNeverReads].map((each) => t.test(each.name, each)));
});
