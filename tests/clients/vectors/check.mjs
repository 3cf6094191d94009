// Holds a client in another language to vectors.json. Its program reads a file of commands, one a
// line with tabs between the words, and prints "= " and JSON for those that ask something:
//
//   client EXPECTS | time SECONDS | restart | deliver HEX | predict
//   send TYPE JSON SETTING...    whether it was sent
//   steps TYPE JSON SETTING...   how many were due
//   look | entities | events | predicted | reply | boxes | pose ID TICK | drawn
//   ray X Y Z X Y Z | move X Y Z X Y Z RADIUS | fits X Y Z RADIUS
//
// The settings say the same as the JSON, for a language that cannot read it: "n PATH NUMBER",
// "t PATH TEXT", "c PATH COUNT" or "v PATH X Y Z [W]".
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratchFolder } from '../../support/program.mjs';

export const { cases } = JSON.parse(readFileSync('tests/clients/vectors.json', 'utf8'));

const STATES = ['idle', 'connecting', 'playing', 'lost', 'refused'];

function settings(value, path = '') {
  const inner = ([key, part]) => settings(part, path ? `${path}.${key}` : key);
  if (typeof value === 'string') return [`t ${path} ${value}`];
  if (typeof value !== 'object') return [`n ${path} ${Number(value)}`];
  if (path && 'z' in value) return [`v ${path} ${Object.values(value).join(' ')}`];
  return [...(Array.isArray(value) ? [`c ${path} ${value.length}`] : []), ...Object.entries(value).flatMap(inner)];
}

/** What `wanted` leaves out is not checked. A 64-bit integer may come with either sign. */
function assertMatches(got, wanted, path, within = 1e-9) {
  assert.notEqual(got ?? null, null, `there is no ${path}`);
  if (Array.isArray(wanted)) assert.equal(Object.keys(got).length, wanted.length, `the length of ${path}`);
  if (typeof wanted === 'object')
    for (const key of Object.keys(wanted)) assertMatches(got[key], wanted[key], `${path}.${key}`, within);
  else if (typeof wanted === 'number') assert.ok(Math.abs(got - wanted) <= within, `${path} is ${got}, not ${wanted}`);
  else if (/^-\d+$/.test(got) || /^-\d+$/.test(wanted)) assert.equal(BigInt.asUintN(64, BigInt(got)), BigInt.asUintN(64, BigInt(wanted)), path);
  else assert.equal(got, wanted, `${path} is ${got}, not ${wanted}`);
}

const floats = (numbers) => numbers.map(Math.fround);

/** The command that asks for one expectation, and the check of its answer. */
function question(what, wanted, all) {
  const matching = (expected = wanted, within) => (got) => assertMatches(got, expected, what, within);
  const looking = (within) => [['look'], (got) => assertMatches(got[what], wanted, what, within)];
  switch (what) {
    case 'state':
      return [['look'], (got) => assert.equal(STATES[got.state], wanted, got.reason)];
    case 'draw_tick':
    case 'server_tick':
    case 'latency_ms':
      return looking(1e-4);
    case 'entities':
      return [[what], (got) => {
        assert.deepEqual(Object.keys(got).sort(), Object.keys(wanted).sort());
        for (const id of Object.keys(got)) assertMatches(got[id], { parent: '0', teleports: 0, ...wanted[id] }, id);
      }];
    case 'events':
    case 'predicted':
    case 'reply':
      return [[what], matching()];
    case 'boxes':
      return [[what], matching(wanted, 1e-6)];
    case 'pose':
      return [[what, wanted.id, wanted.tick], matching([...wanted.gives, wanted.facing], 1e-4)];
    case 'drawn':
      return [[what], matching([...wanted, all.facing ?? 0], 1e-4)];
    case 'ray':
      return [[what, ...wanted.from, ...wanted.to], (got) => assert.equal(Math.fround(got), Math.fround(wanted.gives))];
    case 'move':
      return [[what, ...wanted.from, ...wanted.step, wanted.radius], (got) => assert.deepEqual(floats(got), floats(wanted.gives))];
    case 'fits':
      return [[what, ...wanted.at, wanted.radius], matching(wanted.gives)];
    default:
      return looking();
  }
}

/** Each command of a case, with the check of its answer if it has one. */
export function* commandsOf({ expects = '', steps }) {
  const input = (verb, type, value) => [verb, type, JSON.stringify(value), ...settings(value)];
  yield [['client', expects]];
  for (const { time_ms, predict, steps_due, restart, deliver, send, expect = {} } of steps) {
    if (time_ms !== undefined) yield [['time', time_ms / 1000]];
    if (predict) yield [['predict']];
    if (steps_due) yield [input('steps', 'step', steps_due.value), (got) => assert.equal(got, steps_due.count)];
    if (restart) yield [['restart']];
    if (deliver) yield [['deliver', deliver]];
    for (let left = send?.times; left; left--)
      yield [input('send', send.input, send.value), (got) => assert.equal(got, send.accepted)];
    for (const [what, wanted] of Object.entries(expect)) yield question(what, wanted, expect);
  }
}

/** Runs lists of commands, by name, as subtests. `run` takes the file, and gives what was printed. */
export async function checkCommands(t, run, lists) {
  const file = join(scratchFolder(), 'commands.txt');
  writeFileSync(file, Object.values(lists).flat().map(([words]) => `${words.join('\t')}\n`).join(''));
  const answers = (await run(file)).split(/\r?\n/).filter((line) => line.startsWith('= '));
  for (const [name, commands] of Object.entries(lists)) {
    const checks = commands.filter(([, check]) => check).map(([, check]) => [check, answers.shift()]);
    await t.test(name, () => checks.forEach(([check, answer]) => check(JSON.parse(answer.slice(2)))));
  }
}

export function checkVectors(t, run) {
  return checkCommands(t, run, Object.fromEntries(cases.map((each) => [each.name, [...commandsOf(each)]])));
}

/** For a program with the types of sampler.yaml. Its command `copy FROM` sends an input with every
 * field of the entity or the event, all by generated code. */
export function checkGeneratedTypes(t, run) {
  const named = (kind) => cases.find(({ name }) => name === `every kind of field, in an ${kind}`);
  const arrivals = (kind) => [...commandsOf(named(kind))].filter(([[verb]]) => ['restart', 'deliver'].includes(verb));
  // No schema can name a field `float`. The input follows the 11 bytes of a reply's head.
  const send = structuredClone(named('input').steps.find((step) => step.send).send);
  delete send.value.float;
  let wanted;
  const copying = (from) => [[['typed']], ...arrivals(from), [['copy', from]], [['reply'], (got) => assert.equal(got.slice(22), wanted)]];
  return checkCommands(t, run, {
    'by name': [[['client', '']], ...arrivals('input'), ...[...commandsOf({ steps: [{ send }] })].slice(1),
      [['reply'], (got) => assert.ok((wanted = got.slice(22)).length > 100)]],
    'from an entity': copying('entity'),
    'from an event': copying('event'),
  });
}
