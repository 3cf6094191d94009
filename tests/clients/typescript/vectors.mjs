// The SDK against the vectors that the C client is held to. ../vectors/make.mjs has the format.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Core } from './sdk.mjs';

const vectors = readFileSync('tests/clients/vectors.json', 'utf8');

const hex = (bytes) => Buffer.from(bytes).toString('hex');
const point = ([x, y, z]) => ({ x, y, z });

function assertMatches(got, wanted, path) {
  if (got instanceof Map) got = [...got].map(([key, value]) => ({ key, value }));
  if (got instanceof Uint8Array) got = hex(got);
  if (typeof got === 'bigint') got = `${got}`;
  if (Array.isArray(wanted)) assert.equal(got.length, wanted.length, `the length of ${path}`);
  if (typeof wanted === 'object')
    for (const key of Object.keys(wanted)) assertMatches(got[key], wanted[key], `${path}.${key}`);
  else if (typeof wanted === 'number')
    assert.ok(Math.abs(got - wanted) < 1e-9, `${path} is ${got}, not ${wanted}`);
  else assert.equal(got, wanted, `${path} is ${got}, not ${wanted}`);
}

function assertNear({ x, y, z }, wanted) {
  const gap = Math.hypot(x - wanted[0], y - wanted[1], z - wanted[2]);
  assert.ok(gap < 1e-4, `${[x, y, z]} is not ${wanted}`);
}

/** The fields of the vectors' inputs that JSON cannot hold as they are. */
const REVIVERS = {
  u64: BigInt,
  i64: BigInt,
  friend: BigInt,
  data: (text) => Buffer.from(text, 'hex'),
  scores: (entries) => new Map(entries.map(({ key, value }) => [BigInt(key), value])),
};

function send(core, { input, value }) {
  const fields = Object.entries(value).map(([name, part]) => [
    name,
    REVIVERS[name]?.(part) ?? part,
  ]);
  try {
    return core.send(input, Object.fromEntries(fields));
  } catch (error) {
    assert.ok(error instanceof RangeError, error);
    return false;
  }
}

function expect(core, events, what, wanted) {
  const { geometry } = core;
  switch (what) {
    case 'entities':
      assert.deepEqual(
        core
          .all()
          .map(({ id }) => `${id}`)
          .sort(),
        Object.keys(wanted).sort(),
      );
      for (const [id, entity] of Object.entries(wanted))
        assertMatches(
          core.get(entity.type, BigInt(id)),
          { parent: '0', teleports: 0, ...entity },
          id,
        );
      return;
    case 'events':
      return assertMatches(events.splice(0), wanted, what);
    case 'reply':
      return assert.equal(hex(core.reply()), wanted);
    case 'redirect':
      return assert.equal(hex(core.redirect?.token ?? []), wanted);
    case 'tick_seconds':
      return assertMatches(core.tickSeconds, wanted, what);
    case 'draw_tick':
      return assertMatches(core.drawTick(), wanted, what);
    case 'server_tick':
      return assertMatches(core.serverTick(), wanted, what);
    case 'latency_ms':
      return assertMatches(core.latencyMs, wanted, what);
    case 'pose': {
      const pose = core.get('walker', BigInt(wanted.id)).poseAt(wanted.tick);
      assertMatches(pose.facing, wanted.facing, 'facing');
      return assertNear(pose, wanted.gives);
    }
    case 'drawn':
      return assertNear(core.get('walker', core.avatar).poseAt(core.drawTick()), wanted);
    case 'boxes':
      return assert.deepEqual(
        geometry.boxes,
        wanted.map(({ material, blocks, min, max }) => ({
          material,
          min: point(min),
          max: point(max),
          blocksMovement: Boolean(blocks & 1),
          blocksRays: Boolean(blocks & 2),
        })),
      );
    case 'ray':
      return assert.equal(geometry.ray(point(wanted.from), point(wanted.to)), wanted.gives);
    case 'move':
      return assert.deepEqual(
        geometry.move(point(wanted.from), point(wanted.step), wanted.radius),
        point(wanted.gives.map(Math.fround)),
      );
    case 'fits':
      return assert.equal(geometry.fits(point(wanted.at), wanted.radius), wanted.gives);
    default:
      return assertMatches(core[what], wanted, what);
  }
}

for (const { name, expects, steps } of JSON.parse(vectors).cases) {
  test(name, () => {
    let [nowMs, due, sent] = [0, undefined, 0];
    const core = new Core({ expects, now: () => nowMs });
    const read = () => (sent++, due.value);
    const events = [];
    for (const type of ['note', 'sampled'])
      core.onEvent(type, (fields) => events.push({ type, fields }));
    for (const step of steps) {
      nowMs = step.time_ms ?? nowMs;
      if (step.predict) core.predict('step', read, (avatar, input, move) => move(input));
      if (step.steps_due) {
        [due, sent] = [step.steps_due, 0];
        core.sendSteps();
        assert.equal(sent, due.count);
      }
      if (step.restart) core.restart();
      if (step.deliver) core.deliver(Buffer.from(step.deliver, 'hex'));
      for (let left = step.send?.times; left; left--)
        assert.equal(send(core, step.send), step.send.accepted);
      for (const [what, wanted] of Object.entries(step.expect ?? {}))
        expect(core, events, what, wanted);
    }
  });
}

test('vectors.json is what tests/clients/vectors/make.mjs prints', () => {
  assert.ok(
    execFileSync(process.execPath, ['tests/clients/vectors/make.mjs']).toString() === vectors,
  );
});
