// `throng simulate WORLD`, on a sound game and on one with each kind of bug.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { program, throng, throngJson } from '../support/program.mjs';

const source = readFileSync('tests/sim/mint/mint.c', 'utf8').split('\n');
const lineOf = (text) => source.findIndex((line) => line.includes(text)) + 1;

function failureOf(bug) {
  const { status, stderr } = throng(['simulate', 'mint', '--set', `bug=${bug}`, '--seed', '5', '--seeds', '2', '--for', '5']);
  assert.equal(status, 1, stderr);
  assert.match(stderr, /seed 5\b/);
  return stderr;
}

test('gold stays constant through every fault, in timers, messages and the store', () => {
  const result = throngJson(['simulate', 'mint', '--seeds', '12']);
  assert.equal(result.violations, 0);
  for (const count of ['crashes', 'log_losses', 'live_changes', 'handoffs', 'inputs', 'visits', 'saves', 'restores'])
    assert.ok(result[count] > 0, count);
});

test('the example plays with its bots, and with random inputs', () => {
  const [bots, random] = [[], ['--random']].map((flags) => throngJson(['simulate', 'realm', '--seeds', '2', ...flags]));
  assert.ok(bots.inputs > 1000 && random.inputs > 1000 && bots.inputs !== random.inputs);
});

test('a broken invariant prints a command that breaks it again', () => {
  const [, violation, again] = failureOf(1).match(/(seed 5: tick \d+: .* gold is missing)\n.*again: throng (.*)/);
  assert.ok(spawnSync('sh', ['-c', `exec "$0" ${again}`, program], { encoding: 'utf8' }).stderr.includes(violation));
});

test('state outside entities is noticed', () => {
  assert.match(failureOf(2), /changed its variable pokes_so_far/);
  assert.match(failureOf(3), /played again, the seed gave another 'client'/);
  assert.match(failureOf(6), /changed its assets/);
});

test('a setter on NULL names its field and caller, and the backtrace goes through inlined code', () => {
  const said = failureOf(4);
  const [faulty, caller] = [lineOf('The faulty line'), lineOf('Its caller')];
  assert.match(said, new RegExp(`bless at .*mint.c:${faulty} sets client.luck of NULL`));
  assert.match(said, new RegExp(`#\\d+ bless at .*mint.c:${faulty}\n.*#\\d+ poke at .*mint.c:${caller}\n.*#\\d+ input`));
});

test('a hang and an exit are failures too', () => {
  assert.match(failureOf(5), /Hung:\n[^]* poke at .*mint.c/);
  assert.match(failureOf(7), /called exit/);
});

test('slips are refused', () => {
  for (const [words, complaint] of [[['nowhere'], /nowhere\/world.yaml/], [['--players', '3'], /need a WORLD/]]) {
    const { status, stderr } = throng(['simulate', ...words]);
    assert.equal(status, 2);
    assert.match(stderr, complaint);
  }
});
