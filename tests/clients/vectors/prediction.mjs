// The clock, interpolation and prediction. A tick is 40 ms, and clients draw 2.5 ticks behind.
import { BASIC_TYPES, ping, Script, TELEPORTS, WALKER } from './script.mjs';
import * as wire from './wire.mjs';

const { bits, code, enter, field, patch, section, text, u16 } = wire;

const STEP = BASIC_TYPES.length;
const types = [
  ...BASIC_TYPES,
  wire.type('input', 'step', 1, [field('x', 'float', 0, 1, { scale: 4 })]),
];
const WALL = [0, [20, 0, 0], [21, 100, 3]];
const geometry = wire.geometry([['wall', 3]], [WALL]);
const RADIUS = wire.f64(0.5);
const predicts = (...names) => [2, STEP, WALKER, ...RADIUS, names.length, ...names.flatMap(text)];

const moveBy = (parts, age = 1) => section(age, { 0: code(parts) });
const pose = (tick, x, facing = 0) => ({ pose: { id: '7', tick, gives: [x, 0, 0], facing } });

/** Entity 7 has entered at the origin, at tick 102. A step is a quarter of a metre. */
const entered = (name, parts) => new Script(name).welcome().sections(enter(0, 7, WALKER, parts));

entered('a pose glides between ticks, across a lost snapshot, and holds at both ends')
  .sections(moveBy({ xy: [4, 0] }))
  .after(2, moveBy({ xy: [16, 0] }, 2))
  .expect(pose(90, 0))
  .expect(pose(102.5, 0.5))
  .expect(pose(104, 3))
  .expect(pose(200, 5));

entered('a pose glides across a snapshot that left it out')
  .sections()
  .sections(moveBy({ xy: [8, 0] }, 2))
  .expect(pose(103, 1));

entered('a pose glides while its enter repeats')
  .sections(enter(0, 7, WALKER, { xy: [4, 0] }))
  .expect(pose(102.5, 0.5));

entered('a facing turns the short way round', { facing: 1024 - 128 })
  .sections(moveBy({ facing: 256 }))
  .expect(pose(102.75, 0, Math.PI / 8));

entered('after a rest, an entity sets out from where it was being drawn')
  .after(10, moveBy({ xy: [20, 0] }, 10))
  .expect(pose(109.5, 0))
  .expect(pose(111, 3));

entered('a teleport snaps, and what follows it glides')
  .sections(moveBy({ xy: [400, 0], words: { [TELEPORTS]: 1 } }))
  .sections(moveBy({ xy: [4, 0] }))
  .expect(pose(102.5, 100))
  .expect(pose(103.5, 100.5));

new Script('the clock averages out jitter, and starts again after a stall')
  .at(1000)
  .welcome()
  .expect({ draw_tick: 98.5 })
  .at(1060)
  .sections()
  .expect({ draw_tick: 99.75 })
  .at(1100)
  .expect({ draw_tick: 100.75 })
  .at(2000)
  .sections()
  .expect({ draw_tick: 100.5 });

{
  const script = new Script('an input says what was seen, and times the link');
  script.welcome({ latency: [1] }).at(10).send('ping', { n: 1 });
  script.replies({ first: 1, inputs: [[...ping(1), ...u16(98.75 * 16)]] });
  script.lastInput = 1;
  script.at(200).after(5).expect({ latency_ms: 190, server_tick: 106 + 95 / 40 });
}

/** A snapshot at this time, which has applied so many inputs and puts the avatar at `x`. */
function tell(script, ms, lastInput, x, { teleports, sections } = {}) {
  const own = patch({ 0: teleports, 1: bits(x), 2: bits(50), 4: 9 });
  script.at(ms).lastInput = lastInput;
  return script.deliver(script.make({ own, sections }));
}

function predicting(name, x) {
  const script = new Script(name).predict();
  script.welcome({ types, geometry, latency: predicts('position', 'health') });
  return tell(script, 40, 0, x, { sections: [enter(0, 7, WALKER)] });
}

const foresees = (x, corrections = 0) => ({
  predicted: { position: { x: Math.fround(x), y: 50, z: 0 }, health: 9 },
  corrections,
});

{
  const script = predicting('steps show at once, and are taken again until applied', 10.1);
  script.expect(foresees(10.1)).stepsDue(1, { x: 1 }).stepsDue(0, { x: 1 });
  script.at(60).expect({ ...foresees(11.1), drawn: [10.6, 50, 0] });
  script.send('ping', { n: 1 }).at(125).stepsDue(2, { x: 0.6 }).expect(foresees(12.1));
  tell(script, 125, 1, 11.1).expect(foresees(12.1));
  tell(script, 125, 3, 11.6).expect(foresees(12.1));
}

predicting('a predicted step stops at a wall', 19)
  .stepsDue(1, { x: 2 })
  .expect(foresees(19.5 - 1 / 128));

{
  const script = new Script('prediction waits for the map of a new area, and follows its doors').predict();
  const arrive = (parts) => script.notices(wire.blob([6, ...wire.area(parts)]));
  const wallAt = (x) => wire.geometry([['door', 3]], [[0, [x, 0, 0], [x + 1, 100, 3]]]);
  script.welcome({ types, geometry, latency: [...predicts('position', 'health'), ...wire.area({ hash: 1 })] });
  tell(script, 40, 0, 19, { sections: [enter(0, 7, WALKER)] });
  script.visit = 1;
  tell(script, 80, 0, 19, { teleports: 1 }).stepsDue(0, { x: 5 });
  arrive({ visit: 1, name: 'cave', hash: 2, map: wallAt(22) });
  tell(script, 120, 0, 19, { teleports: 1 }).stepsDue(1, { x: 5 }).expect(foresees(21.5 - 1 / 128));
  arrive({ visit: 1, name: 'cave', hash: 2, open: [0] });
  tell(script, 120, 0, 19, { teleports: 1 }).expect(foresees(24, 1));
  script.visit = 2;
  arrive({ visit: 2, hash: 1 });
  tell(script, 120, 0, 19, { teleports: 2 }).expect(foresees(19.5 - 1 / 128, 1));
  arrive({ visit: 2, hash: 3 }).expect({ state: 'lost' });
}

{
  const script = predicting('a correction fades, and a teleport snaps', 10);
  script.stepsDue(1, { x: 1 });
  tell(script, 80, 0, 12).expect({ ...foresees(13, 1), drawn: [11, 50, 0] });
  script.at(180).expect({ drawn: [13 - 2 / Math.E, 50, 0] });
  tell(script, 180, 1, 70, { teleports: 1 }).expect({ ...foresees(70, 1), drawn: [70, 50, 0] });
}

{
  const script = predicting('steps catch up a quarter of a second, and stop a second ahead', 1);
  script.at(5000).stepsDue(7, {}).send('step', {}, { times: 18 });
  script.send('step', {}, { accepted: false }).at(9000).stepsDue(0, {}).send('ping', { n: 1 });
}

{
  const script = predicting('steps that a lost connection left take their time on the next', 1);
  script.send('step', { x: 1 }, { times: 4 }).restart();
  script.welcome({ types, geometry, latency: predicts('position', 'health') });
  tell(script, 100, 0, 1).expect(foresees(5));
  script.at(250).stepsDue(0, {}).at(270).stepsDue(1, {});
}

for (const names of [['health'], ['position', 'absent'], ['position', ...Array(22).fill('health')]])
  new Script(`a welcome that predicts ${names.length} unsound fields cannot be read`)
    .welcome({ types, latency: predicts(...names) })
    .expect({ state: 'lost' });
