// What the SDK's core does beyond the C client: callbacks and smooth motion.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { HEALTH, nearby, Script, TELEPORTS, WALKER } from '../client/vectors/script.mjs';
import { code, enter, leave, section } from '../client/vectors/wire.mjs';
import { Core } from './sdk.mjs';

/** Entity 7 has entered at the origin, at tick 102. A step is a quarter of a metre. */
function begin(parts) {
  const core = new Core({ delayTicks: 2 });
  core.restart();
  const mirror = new Script('');
  mirror.deliver = (payload) => (core.deliver(Uint8Array.from(payload)), mirror);
  mirror.welcome().sections(enter(0, 7, WALKER, parts));
  return { core, mirror, entity: core.get('walker', 7n) };
}

const moveBy = (parts, age = 1) => section(age, { 0: code(parts) });
const xAt = (entity, ...ticks) => ticks.map((tick) => entity.poseAt(tick).x);

test('a pose glides between ticks, across a lost snapshot, and holds at both ends', () => {
  const { mirror, entity } = begin();
  mirror.sections(moveBy({ xy: [4, 0] })).after(2, moveBy({ xy: [16, 0] }, 2));
  assert.deepEqual(xAt(entity, 90, 102.5, 103, 104, 105, 200), [0, 0.5, 1, 3, 5, 5]);
});

test('a facing turns the short way round', () => {
  const { mirror, entity } = begin({ facing: 1024 - 128 });
  mirror.sections(moveBy({ facing: 256 }));
  assert.equal(entity.poseAt(102.75).facing.toFixed(6), (Math.PI / 8).toFixed(6));
});

test('after a rest, an entity sets out from where it was being drawn', () => {
  const { mirror, entity } = begin();
  mirror.after(10, moveBy({ xy: [4, 0] }, 10));
  assert.deepEqual(xAt(entity, 110, 111, 112), [0, 0.5, 1]);
});

test('a teleport snaps, and what follows it glides', () => {
  const { mirror, entity } = begin();
  mirror
    .sections(moveBy({ xy: [400, 0], words: { [TELEPORTS]: 1 } }))
    .sections(moveBy({ xy: [4, 0] }));
  assert.deepEqual(xAt(entity, 102.5, 103, 103.5), [100, 100, 100.5]);
});

test('fields that were read do not change, and the revision ignores motion', () => {
  const { mirror, entity } = begin();
  const { fields, revision } = entity;
  mirror.sections(moveBy({ xy: [4, 0] }));
  assert.deepEqual(
    [fields.position.x, entity.fields.position.x, entity.revision],
    [0, 1, revision],
  );
  mirror.sections(moveBy({ words: { [HEALTH]: 3 } }));
  assert.deepEqual([fields.health, entity.fields.health, entity.revision], [0, 3, revision + 1]);
});

test('callbacks run once, when the whole payload has been applied', () => {
  const { core, mirror, entity } = begin();
  const heard = [];
  core.onEnter('walker', ({ id, fields }) => heard.push(`enter ${id} at ${fields.position.x}`));
  core.onLeave('walker', ({ id }) => heard.push(`leave ${id}`));
  const stop = core.onEvent('note', () => heard.push(`note among ${core.all().length}`));

  mirror.deliver(
    mirror.make({ segment: nearby(1), sections: [enter(1, 8, WALKER, { xy: [4, 0] })] }),
  );
  stop();
  mirror
    .notices(nearby(2))
    .sections(enter(1, 8, WALKER), enter(2, 7, WALKER))
    .sections(leave(0), leave(1));
  assert.equal(core.get('walker', 7n), entity);
  core.restart();
  mirror.restart().welcome();
  assert.deepEqual(heard, ['note among 2', 'enter 8 at 1', 'leave 8', 'leave 7']);
});

test('a wrong input is explained', () => {
  const { core } = begin();
  assert.throws(() => core.send('pong'), /no input named pong/);
  assert.throws(() => core.send('ping', { m: 1 }), /ping has no field m/);
});
