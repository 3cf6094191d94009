// Each server has just the routes of its OpenAPI document, and guards them as that says.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { Agent } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { stocked } from '../content/catalog/service.mjs';
import { Cluster } from '../server/processes/cluster.mjs';
import { scratchFolder, throng } from '../support/program.mjs';
import { until } from '../support/server.mjs';
import { KEY, ask, serve } from './servers.mjs';

const METHODS = ['GET', 'POST', 'PUT', 'DELETE'];
const DOCUMENTS = { world: 'openapi.yaml', puzzles: 'openapi-puzzles.yaml', forecast: 'openapi-forecast.yaml', overlay: 'openapi-overlay.yaml' };
// Pages and their parts are no API. The rest are other names for a route, which its description gives.
const UNLISTED = {
  world: /^GET \/(console|puzzles)\b|^GET .*\.(html|js|css)$/,
  puzzles: /^GET (\/puzzles)?\/(|play|design|\w+\.(js|css))$|^GET \/metrics$/,
  forecast: /^POST \/(|scale)$/,
  overlay: /^GET \/(|overlay\.\w+)$/,
};

/** Each has `route`, and `keys`: the credentials that open it, with 'none' if it needs none. */
function operationsOf(kind) {
  const { paths, security = [] } = load(readFileSync(join('docs', DOCUMENTS[kind]), 'utf8'));
  const own = Object.entries(paths).flatMap(([path, item]) =>
    METHODS.filter((method) => item[method.toLowerCase()]).map((method) => {
      const schemes = item[method.toLowerCase()].security ?? security;
      return { route: `${method} ${path}`, keys: schemes.length ? schemes.map((each) => Object.keys(each)[0] ?? 'none') : ['none'] };
    }),
  );
  return kind === 'world' ? [...own, ...operationsOf('puzzles').filter(({ route }) => route.includes('/v1/puzzles/'))] : own;
}

function sourcesIn(folder) {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? sourcesIn(join(folder, entry.name)) : readFileSync(join(folder, entry.name), 'utf8'),
  );
}

/** Any text in the code that handles requests may be a path, or the end of one. */
function possiblePaths() {
  const code = sourcesIn('src').filter((text) => /http_route|http_call/.test(text)).join('');
  const words = new Set([...code.matchAll(/"([a-z\d/][a-z\d/._-]*)(?<!\.)"/g)].map(([, word]) => word));
  const ends = [...words].map((word) => word.replace(/^\/?/, '/'));
  return ['', '/v1/admin', '/v1/puzzles'].flatMap((prefix) => ends.map((end) => prefix + end)).filter((path) => !/^\/v1\/.*\/$/.test(path));
}

const withIds = (route, id = 1) => route.replace(/\{\w+\}/, id);
const bodyFor = (route) => (route.startsWith('GET') ? undefined : {});

async function listsItsRoutes(server, kind) {
  const listed = operationsOf(kind).map(({ route }) => withIds(route));
  const found = [];
  const agent = new Agent({ keepAlive: true });
  const paths = listed.map((route) => route.split(' ')[1]);
  for (const path of new Set([...paths, ...possiblePaths()])) {
    for (const route of (paths.includes(path) ? METHODS : ['GET', 'POST']).map((method) => `${method} ${path}`)) {
      const { status, error } = await ask(server, route, { key: KEY, agent, body: route.startsWith('POST') ? {} : undefined });
      const exists = status !== 405 && (status !== 404 || !/there is nothing at|no change called/.test(error));
      if (exists && (listed.includes(route) || !UNLISTED[kind].test(route))) found.push(route);
    }
  }
  agent.destroy();
  // Only a WebSocket finds /v1/play. tests/server tries it without a token.
  assert.deepEqual(found.sort(), listed.filter((route) => route !== 'GET /v1/play').sort());
  const document = listed.find((route) => route.endsWith('/openapi.yaml'));
  assert.equal((await ask(server, document)).text, readFileSync(join('docs', DOCUMENTS[kind]), 'utf8'));
}

async function guardsItsRoutes(server, kind, stranger) {
  const tokenOf = async (at, player) => (await ask(at, 'POST /v1/puzzles/tokens', { key: KEY, body: { player } })).token;
  const [ada, eve] = [await tokenOf(server, 'ada'), await tokenOf(server, 'eve')];
  const { attempt } = await ask(server, 'POST /v1/puzzles/next', { key: ada, body: {} });
  assert.ok(attempt);
  const forged = eve.replace(/[^.]*$/, btoa('ada'));
  const useless = [undefined, '', `${KEY}x`, KEY.slice(0, -1), forged, await tokenOf(stranger, 'ada')];
  if (kind === 'world') {
    const { credential } = await ask(server, 'POST /v1/join', { key: KEY, body: { name: 'Ada', account: 'ada' } });
    useless.push(credential);
  }

  const guarded = operationsOf(kind).filter(({ keys }) => !keys.includes('none'));
  assert.ok(guarded.length >= 13);
  for (const { route, keys } of guarded) {
    const asAda = route.startsWith('GET') ? { route: `${route}?player=ada` } : { route, body: { player: 'ada', moves: [] } };
    const statusWith = async (key) => (await ask(server, withIds(asAda.route, attempt), { key, body: asAda.body })).status;
    for (const key of useless) assert.equal(await statusWith(key), 401, `${route} with ${key}`);
    const refusal = kind === 'world' && !route.includes('/v1/puzzles/') ? 401 : 403;
    assert.equal(await statusWith(eve), refusal, `${route} with another player's token`);
    if (!keys.includes('playerToken')) assert.equal(await statusWith(ada), refusal, `${route} with a player's token`);
  }
  const history = await ask(server, 'GET /v1/puzzles/history', { key: ada });
  assert.deepEqual(history.attempts.map((each) => [each.attempt, each.ended_ms]), [[attempt, undefined]]);
  for (const { route } of guarded.filter(({ keys }) => keys.includes('playerToken')))
    assert.ok(![401, 403].includes((await ask(server, withIds(route, attempt), { key: ada, body: bodyFor(route) })).status), route);

  // These are open to guests, but take the admin key to be somebody.
  const naming = { 'POST /v1/join': { name: 'Eve', account: 'ada' }, 'POST /v1/puzzles/tokens': { player: 'ada' } };
  for (const path of ['sign-in', 'link', 'characters/create', 'characters/delete']) naming[`POST /v1/${path}`] = { account: 'ada' };
  for (const { route } of operationsOf(kind).filter(({ route, keys }) => keys.includes('none') && !route.startsWith('GET'))) {
    for (const key of [...useless, eve]) assert.equal((await ask(server, route, { key, body: naming[route] })).status, 401, route);
  }
}

async function refusesOtherSites(server, routes) {
  for (const route of routes) {
    for (const headers of [{ origin: 'http://other.example' }, { host: `other.example:${server.port}` }])
      assert.equal((await ask(server, route, { headers, body: bodyFor(route) })).status, 403, route);
    assert.notEqual((await ask(server, route, { headers: { origin: server.url }, body: bodyFor(route) })).status, 403);
  }
}

test('every OpenAPI document has its server here', () => {
  assert.deepEqual(readdirSync('docs').filter((name) => name.startsWith('openapi')).sort(), Object.values(DOCUMENTS).sort());
});

for (const kind of ['world', 'puzzles']) {
  test(`the routes of ${kind}`, async (t) => {
    const server = await serve(t, kind, ['--data', stocked('lunar --pins 4 --length 2..4 --count 20').data]);
    await guardsItsRoutes(server, kind, await serve(t, 'puzzles'));
    await listsItsRoutes(server, kind);
  });
}

test('a mirror has no admin route, and gives no metrics and names no account without the key', async (t) => {
  const { mirrors } = await (await Cluster.start(t, { nodes: 1 })).status();
  const mirror = { url: `http://${mirrors[0].http}` };
  await until('good health', async () => (await ask(mirror, 'GET /healthz')).status === 200);
  for (const key of [undefined, '']) {
    for (const { route } of operationsOf('world').filter(({ keys }) => !keys.includes('none')))
      assert.ok((route === 'GET /metrics' ? [401] : [404, 405]).includes((await ask(mirror, withIds(route), { key, body: bodyFor(route) })).status), route);
    assert.equal((await ask(mirror, 'POST /v1/join', { key, body: { name: 'Eve', account: 'ada' } })).status, 401);
  }
});

test('the routes of forecast', async (t) => listsItsRoutes(await serve(t, 'forecast'), 'forecast'));

test('the routes of overlay', async (t) => {
  const peer = await serve(t, 'overlay');
  await refusesOtherSites(peer, operationsOf('overlay').map(({ route }) => route));
  await listsItsRoutes(peer, 'overlay');
});

test('a replay serves only its own page', async (t) => {
  const file = join(scratchFolder(), 'match.rec');
  const world = await serve(t, 'world', ['--record', file]);
  await until('a second of recording', () => throng(['replay', file, '--json']).status === 0);
  await world.stop();
  await refusesOtherSites(await serve(t, 'replay', [file]), ['GET /', 'GET /recording', 'GET /scenes', 'GET /entity']);
});
