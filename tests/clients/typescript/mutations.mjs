// The vectors' payloads, damaged at random: the SDK may lose the connection, but never throws.
// THRONG_MUTATIONS sets how many runs each case gets.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { randomFrom } from '../../support/random.mjs';
import { Core } from './sdk.mjs';

const { cases } = JSON.parse(readFileSync('tests/clients/vectors.json', 'utf8'));
const runs = Number(process.env.THRONG_MUTATIONS ?? 50);
const EDGES = [0, 1, 0x7f, 0x80, 0xff];

function damage(bytes, below) {
  const at = below(bytes.length);
  const kind = below(8);
  if (kind < 3) bytes[at] ^= 1 << below(8);
  else if (kind < 5) bytes[at] = below(256);
  else if (kind === 5) bytes[at] = EDGES[below(EDGES.length)];
  else if (kind === 6) bytes.fill(0xff, at, at + below(10));
  else bytes.splice(at, below(4), ...bytes.slice(below(bytes.length)).slice(0, below(8)));
}

function runFrame(core) {
  core.sendSteps();
  for (const entity of core.all()) {
    entity.poseAt(core.drawTick());
    assert.equal(typeof entity.fields, 'object');
  }
  core.geometry?.move({ x: 1, y: 1, z: 0 }, { x: 9, y: 2, z: 0 }, 0.5);
  core.geometry?.ray({ x: 1, y: 1, z: 0 }, { x: 90, y: 20, z: 0 });
  assert.ok(core.reply().length <= 1200);
}

/** Gives the state that it ends in. */
function play(steps, below) {
  const payloads = steps.filter((step) => step.deliver).map((step) => [...Buffer.from(step.deliver, 'hex')]);
  for (let left = 1 + below(3); left && payloads.length; left--) damage(payloads[below(payloads.length)], below);
  let nowMs = 0;
  const core = new Core({ now: () => nowMs });
  if (steps.some((step) => step.predict))
    core.predict('step', () => ({}), (avatar, input, move) => move({ x: 1 }));
  for (const step of steps) {
    nowMs = step.time_ms ?? nowMs;
    if (step.restart) core.restart();
    if (!step.deliver) continue;
    core.deliver(Uint8Array.from(payloads.shift()));
    runFrame(core);
  }
  return core.state;
}

test('no damaged payload makes the SDK throw', () => {
  const ends = new Set();
  for (const [index, { name, steps }] of cases.entries()) {
    for (let run = 0; run < runs; run++) {
      try {
        ends.add(play(steps, randomFrom(run * cases.length + index)));
      } catch (cause) {
        throw new Error(`run ${run} of '${name}'`, { cause });
      }
    }
  }
  assert.ok(ends.has('playing') && ends.has('lost'), 'some damage passes, and some is noticed');
});
