// `throng quest`, as a designer runs it.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { scratchFolder, throng, throngJson } from '../../support/program.mjs';

const ONE_HUB = 'examples/quests/one-hub.yaml';
const THREE_HUBS = 'examples/quests/three-hubs.yaml';

function changed(path, from, to) {
  const copy = join(scratchFolder(), 'zone.yaml');
  writeFileSync(copy, readFileSync(path, 'utf8').replace(from, to));
  return copy;
}

const simulate = (zone, ...flags) =>
  throngJson(['quest', 'simulate', zone, '--players', '60', '--trials', '2', ...flags]);

test('the zones that come with Throng are clean', () => {
  for (const zone of [ONE_HUB, THREE_HUBS, 'examples/realm/quests.yaml']) {
    const { ok, problems } = throngJson(['quest', 'check', zone]);
    assert.deepEqual([ok, problems], [true, []], zone);
  }
});

test('check finds a mistake that only a variant has', () => {
  const zone = changed(ONE_HUB, '{after: stolen tools}', '{after: last watch}');
  const line = readFileSync(zone, 'utf8').split('{after: last watch}')[0].split('\n').length;
  const { status, stdout, stderr } = throng(['quest', 'check', zone, '--json']);
  assert.equal(status, 2);
  assert.ok(stderr.includes(`${zone}:${line}: error: the order is a cycle`), stderr);
  assert.deepEqual(JSON.parse(stdout).problems.map(({ line, variant }) => [line, variant]), [
    [line, 'unordered-1'],
  ]);
});

test('simulate ranks the models, each measure within its interval', () => {
  const results = ['defeatable', 'aggressive', 'adaptive-type', 'adaptive-class'].map((model) =>
    simulate(ONE_HUB, '--model', model),
  );
  const [defeatable, aggressive, ...adaptive] = results;
  for (const key of ['frustration', 'completion_seconds']) {
    assert.ok(defeatable[key] > aggressive[key], key);
    assert.ok(adaptive.every((result) => result[key] < aggressive[key]), key);
  }
  assert.equal(aggressive.camps_defeated, 0);
  for (const key of ['frustration', 'completeness', 'completion_seconds', 'finished']) {
    const [low, high] = aggressive[`${key}_ci`];
    assert.ok(low <= aggressive[key] && aggressive[key] <= high, key);
  }
});

test('a variant and --set act as the same change in the file', () => {
  const flags = ['--minutes', '10'];
  const shared = (...more) => simulate(THREE_HUBS, ...flags, ...more).frustration;
  assert.notEqual(shared('--variant', 'shared-1'), shared());
  assert.equal(shared('--variant', 'shared-2'), shared());
  const edited = changed(THREE_HUBS, '\nhubs:', '\nrules: {sight: 9}\nhubs:');
  assert.equal(shared('--set', 'sight=9'), simulate(edited, ...flags).frustration);
});

test('what nobody finished has no time', () => {
  const { finished, completion_seconds, completeness } = simulate(ONE_HUB, '--minutes', '1');
  assert.deepEqual([finished, completion_seconds, completeness], [0, null, null]);
});

test('a wrong call names its cause', () => {
  for (const [flags, message] of [
    [['--model', 'agressive'], /did you mean 'aggressive'/],
    [['--variant', 'unordered-2'], /unknown variant 'unordered-2'/],
    [['--players', '0'], /--players is 0/],
    [['--set', 'flor=2'], /did you mean 'floor'/],
    [['--set', 'floor=2.5'], /whole number/],
    [['--set', 'density=0.01'], /one-hub.yaml:9: region 'quarry' is too small/],
    [['--max-frustration', '10'], /such as 0.25 or 25%/],
  ]) {
    const { status, stderr } = throng(['quest', 'simulate', ONE_HUB, ...flags]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});

test('a study too short for anyone to finish reproduces nothing about time', () => {
  const flags = ['--minutes', '2', '--trials', '1', '--no-sensitivity'];
  const { conditions, claims } = throngJson(['quest', 'study', ...flags]);
  const names = conditions.map(({ variant, model, players }) => `${variant} ${model} ${players}`);
  assert.equal(new Set(names).size, 180);
  const aboutFinishers = claims.filter(({ claim }) => /time|keeps|omits|Sharing/.test(claim));
  assert.deepEqual(aboutFinishers.map(({ reproduced }) => reproduced), Array(10).fill(false));
});
