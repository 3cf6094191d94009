// A world's routes get requests that are made from their OpenAPI documents, with odd values among the sound ones.
// SEED and ROUNDS choose them. For the sanitizers, set THRONG to build/asan/throng.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { load } from 'js-yaml';
import { stocked } from '../content/catalog/service.mjs';
import { play } from '../support/player.mjs';
import { randomFrom } from '../support/random.mjs';
import { startWorld, until } from '../support/server.mjs';
import { ask } from './servers.mjs';

const below = randomFrom(Number(process.env.SEED ?? 1));
const pick = (list) => list[below(list.length)];

const NUMBERS = [0, -1, 0.5, 255, 65536, 2 ** 31, 2 ** 32, 2 ** 53, 2 ** 62, -(2 ** 62), 1e300, -1e300, 1e-300];
const TEXTS = ['', ' ', '0', '-1', '9'.repeat(20), "'", '%s%n', '%_\\', '../..', 'a\nb', '\u202e', 'é'.repeat(32), '€'.repeat(70), 'x'.repeat(5000)];
const DATES = ['0001-01-01T00:00:00Z', '1970-01-01', '9999-12-31T23:59:59Z', '2030-02-30T25:00:00+99:00'];
const STRANGERS = [null, true, [], {}, [[]], [null], { '': 1 }, ...NUMBERS, ...TEXTS];
// One is no plain request, and the other starts as many bots as it is told.
const LEFT_OUT = ['/v1/play', '/v1/admin/crowd'];

/** Values by the name of their key. Answers add to it, so that requests come to name what exists. */
const known = new Map([
  ['account', ['ada', 'eve']],
  ['player', ['ada', 'eve']],
  ['type', ['hero', 'chat', 'puzzle_wanted']],
  ['fields', [{}, { text: 'hello' }, { daily: 7 }, { channel: -1 }]],
  ['moves', [[], '']],
]);

function learn(name, value) {
  if (Array.isArray(value)) value.forEach((item) => learn(name, item));
  else if (value && typeof value === 'object') Object.entries(value).forEach(([key, item]) => learn(key, item));
  else known.set(name, [...new Set([value, ...(known.get(name) ?? [])])].slice(0, 12));
}

function makeValue(name, schema) {
  if (below(25) === 0) return pick(STRANGERS);
  if (schema.allOf) return Object.assign({}, ...schema.allOf.map((part) => makeValue(name, part)));
  if (schema.oneOf) return makeValue(name, pick(schema.oneOf));
  if (schema.enum) return pick(schema.enum);
  if (schema.properties) {
    const given = Object.entries(schema.properties).filter(([key]) => schema.required?.includes(key) || below(3) === 0);
    return Object.fromEntries(given.map(([key, part]) => [key, makeValue(key, part)]));
  }
  if (schema.items) return Array.from({ length: pick([0, 1, 2, 40]) }, () => makeValue(name, schema.items));
  if (schema.type === 'boolean') return below(2) === 0;
  const isOdd = below(5) === 0;
  if (schema.format?.startsWith('date')) return isOdd ? pick(DATES) : new Date(Date.now() + (below(48) - 24) * 3.6e6).toISOString();
  const isNumber = ['integer', 'number'].includes(schema.type);
  if (isOdd) return pick(isNumber ? NUMBERS : TEXTS);
  const fitting = (known.get(name) ?? []).filter((value) => (typeof value === 'number') === isNumber);
  return fitting.length && below(4) ? pick(fitting) : isNumber ? 1 + below(6) : `word${below(6)}`;
}

function operationsOf(file) {
  const document = load(readFileSync(join('docs', file), 'utf8'));
  const follow = (_, value) => (value?.$ref ? value.$ref.split('/').slice(1).reduce((part, key) => part[key], document) : value);
  return Object.entries(document.paths).flatMap(([path, item]) =>
    ['get', 'post', 'delete'].filter((method) => item[method] && !LEFT_OUT.includes(path)).map((method) => {
      const { parameters = [], requestBody } = JSON.parse(JSON.stringify({ ...item[method], responses: undefined }, follow));
      return { method: method.toUpperCase(), path, parameters, schema: requestBody?.content['application/json'].schema };
    }),
  );
}

function makeRequest({ method, path, parameters, schema }) {
  const query = [];
  for (const { name, in: place, required, schema: kind } of parameters.filter((each) => each.required || below(2))) {
    const value = encodeURIComponent(makeValue(name, kind));
    if (place === 'path') path = path.replace(`{${name}}`, value);
    else if (!required || below(20)) query.push(`${name}=${value}`);
  }
  return { route: `${method} ${path}?${query.join('&')}`, body: schema && JSON.stringify(makeValue('', schema)) };
}

test('every request gets an answer, and the world plays on and starts again', async (t) => {
  const { data } = stocked('lunar --pins 4 --length 2..4 --count 20');
  let world = await startWorld(['--data', data]);
  t.after(() => world.stop('SIGKILL'));
  const key = JSON.parse(readFileSync(join(data, 'keys.json'))).admin_key;
  const { credential } = await until('a join', async () => {
    const joined = await ask(world, 'POST /v1/join', { key, body: { name: 'Ada', account: 'ada' } });
    return joined.status === 200 && joined;
  });
  learn('id', (await play(t, { url: world.url, name: 'Ada', credential })).avatar.toString());

  const operations = ['openapi.yaml', 'openapi-puzzles.yaml'].flatMap(operationsOf);
  const granted = new Set();
  for (let count = 0; count < Number(process.env.ROUNDS ?? 30) * operations.length; count++) {
    const operation = pick(operations);
    const { route, body } = makeRequest(operation);
    const asked = () => `${route} ${body}`.slice(0, 1000);
    const { status, text, ...answer } = await ask(world, route, { key, body }).catch((error) => assert.fail(`${asked()}: ${error}\n${world.errors()}`));
    assert.ok(status < 500 || status === 503, `${asked()}: ${status} ${text}`);
    assert.ok(status < 400 || answer.error, `${asked()}: ${status} with no cause`);
    if (status < 300) granted.add(operation);
    learn('', answer);
  }
  const refused = operations.filter((each) => !granted.has(each)).map(({ method, path }) => `${method} ${path}`);
  t.diagnostic(`always refused: ${refused.join(', ')}`);
  assert.ok(refused.length < operations.length / 2);

  assert.equal(await world.stop(), 0, world.errors());
  world = await startWorld(['--data', data]);
  await play(t, { url: world.url, name: 'Last' });
  assert.equal(await world.stop(), 0, world.errors());
});
