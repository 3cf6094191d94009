// What the SDK's core does beyond the C client: objects, callbacks and errors.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { BASIC_TYPES, HEALTH, nearby, Script, WALKER, welcome } from '../vectors/script.mjs';
import { code, enter, field, leave, section, type } from '../vectors/wire.mjs';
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

test('a 64-bit input that does not fit is refused, not wrapped', () => {
  const fields = ['u64', 'i64', 'entity'].map((kind, index) => field(kind, kind, 2 * index, 2));
  const core = new Core();
  core.restart();
  const mirror = new Script('');
  mirror.deliver = (payload) => (core.deliver(Uint8Array.from(payload)), mirror);
  mirror.welcome({ types: [...BASIC_TYPES, type('input', 'wide', 6, fields)] });
  const [half, all] = [2n ** 63n, 2n ** 64n];
  for (const value of [{ u64: -1n }, { u64: all }, { entity: -1n }, { i64: half }, { i64: -half - 1n }, { u64: 2 ** 53 }, { u64: 0.5 }])
    assert.throws(() => core.send('wide', value), { name: 'RangeError', message: new RegExp(`^wide.${Object.keys(value)} is `) });
  assert.ok(core.send('wide', { u64: all - 1n, i64: -half, entity: 7 }));
  assert.ok(core.send('wide', { i64: half - 1n }));
});

test('a tick passes 32 bits', () => {
  const core = new Core();
  core.restart();
  const mirror = new Script('');
  mirror.deliver = (payload) => (core.deliver(Uint8Array.from(payload)), mirror);
  const tick = 7 * 2 ** 32 - 2;
  mirror.tick = 2 ** 32 - 3;
  mirror.welcome({ tick, avatar: 2n ** 64n - 2n }).sections().sections().sections();
  assert.deepEqual([core.tick, core.avatar], [tick + 3, 2n ** 64n - 2n]);
});

test('predicting what the server does not is explained', () => {
  const predict = (core) => core.predict('ping', Object, Object);
  assert.throws(() => predict(begin().core), /put 'predict: ping' in world.yaml/);
  const core = new Core();
  predict(core);
  core.restart();
  core.deliver(Uint8Array.from(new Script('').make({ segment: welcome() })));
  assert.equal(core.state, 'refused');
  assert.match(core.reason, /this client predicts ping/);
});
