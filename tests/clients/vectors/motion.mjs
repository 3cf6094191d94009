// Sections, the codes of motion, and payloads that come late, twice or never.
import { HEALTH, PARENT, Script, TELEPORTS, WALKER, walker, welcome } from './script.mjs';
import { blob, code, enter, leave, longStride, nudge, section, shortStride, snapshot, turn, u16 } from './wire.mjs';

/** Entity 7 is in handle 0. */
const begin = (name, parts = { xy: [100, 200] }) =>
  new Script(name).welcome().sections(enter(0, 7, WALKER, parts));
const delta = (age, bytes) => section(age, { 0: bytes });

new Script('a welcome and an enter in one payload')
  .expect({ state: 'connecting' })
  .replies({ heard: false, earlier: 0 })
  .deliver(
    snapshot({
      sequence: 1,
      beat: 1,
      tick: 101,
      lastInput: 0,
      offset: 0,
      segment: welcome(),
      sections: [enter(0, 7, WALKER, { xy: [1, 2] })],
    }),
  )
  .expect({ avatar: '7', tick: 101, tick_seconds: 0.04 })
  .sees({ 7: walker(1, 2) });

begin('the one-byte code')
  .sections(delta(1, nudge(3, -3)))
  .sees({ 7: walker(103, 197) })
  .sections(delta(1, nudge(-3, 3)))
  .sees({ 7: walker(100, 200) })
  .sections(delta(1, nudge(3, 3)))
  .sees({ 7: walker(103, 203) });

begin('a plain turn, with the facing wrapping both ways')
  .sections(delta(1, turn(44, -44, -127)))
  .sees({ 7: walker(144, 156, { facing: 897 }) })
  .sections(delta(1, turn(-44, 43, 127)))
  .sections(delta(1, turn(0, 0, 2)))
  .sees({ 7: walker(100, 199, { facing: 2 }) });

// Its speed is 100 steps a beat, and the way that its velocity points counts for nothing.
begin('a stride goes the way that it faced on the whole', { xy: [0, 0], velocity: [-240, 320, 4] })
  .sections(delta(1, shortStride(-6, -6, -95)))
  .sees({ 7: walker(77, -61, { z: 1, facing: 929 }) })
  .sections(delta(2, shortStride(6, 6, 95)))
  .sees({ 7: walker(187, 91, { z: 2, facing: 95 }) })
  .sections(delta(3, longStride(-22, -22, -256)))
  .sees({ 7: walker(129, -281, { z: 3, facing: 768 }) })
  .sections(delta(1, longStride(22, 22, -256)))
  .sees({ 7: walker(51, -259, { z: 4, facing: 512 }) })
  .sections(delta(1, longStride(22, 22, 256)))
  .sees({ 7: walker(73, -337, { z: 5, facing: 768 }) })
  .sections(delta(0, shortStride(1, 2, 3)))
  .sees({ 7: walker(1, 2, { facing: 3 }) });

begin('each part of the general code')
  .sections(delta(1, code({ xy: [-1000, 70000] })))
  .sections(delta(1, code({ z: -9 })))
  .sections(delta(1, code({ facing: 300 })))
  .sections(delta(1, code({ words: { [HEALTH]: 50 } })))
  .sections(delta(1, code()))
  .sees({ 7: walker(-900, 70200, { z: -9, facing: 300, health: 50 }) })
  .sections(
    delta(0, code({ xy: [1, 2], z: 3, velocity: [4, 8, 12], facing: 5, words: { [HEALTH]: 0 } })),
  )
  .sees({ 7: walker(1, 2, { z: 3, facing: 5 }) })
  .sections(delta(1, nudge(0, 0)))
  .sees({ 7: walker(2, 4, { z: 6, facing: 5 }) });

begin('velocity predicts from the baseline of each age', { xy: [100, 200], velocity: [6, -6, -3] })
  .sections()
  .sees({ 7: walker(100, 200) })
  .sections(delta(2, nudge(0, 0)))
  .sees({ 7: walker(103, 197, { z: -1 }) })
  .sections(delta(3, nudge(0, 0)))
  .sees({ 7: walker(105, 196, { z: -2 }) })
  .after(12, delta(15, nudge(1, 0)))
  .sees({ 7: walker(124, 178, { z: -11 }) });

begin('a position wraps', { xy: [2 ** 31 - 1, 0] })
  .sections(delta(1, nudge(1, 0)))
  .sees({ 7: walker(-(2 ** 31), 0) });

begin('teleports, parents, and ids beyond 53 bits')
  .sections(enter(1, 2n ** 64n - 1n, WALKER, { words: { [PARENT]: 7, [PARENT + 1]: 1 } }))
  .sections(delta(1, code({ xy: [900, 0], words: { [TELEPORTS]: 1 } })))
  .sees({
    7: walker(1000, 200, { teleports: 1, parent: '0' }),
    '18446744073709551615': walker(0, 0, { teleports: 0, parent: '4294967303' }),
  });

new Script('masks and far blocks')
  .welcome()
  .sections(...[0, 9, 63, 64 * 200 + 33].map((handle) => enter(handle, handle + 1, WALKER)))
  .sections(
    section(1, { 0: nudge(1, 0), 9: nudge(2, 0), 63: nudge(3, 0) }),
    section(1, { 12833: code({ xy: [4, 0] }) }),
  )
  .sections(leave(9), leave(10))
  .sees({ 1: walker(1, 0), 64: walker(3, 0), 12834: walker(4, 0) });

begin('a delta for an empty handle is read past')
  .sections(enter(5, 8, WALKER), leave(0))
  .sections(section(1, { 0: code({ xy: [1, 1], words: { [HEALTH]: 3 } }), 5: nudge(2, 2) }))
  .sees({ 8: walker(2, 2) });

begin('an enter replaces state, a handle, or what a handle held', { words: { [HEALTH]: 9 } })
  .sees({ 7: walker(0, 0, { health: 9 }) })
  .sections(enter(0, 7, WALKER, { xy: [1, 1] }))
  .sees({ 7: walker(1, 1) })
  .sections(enter(3, 7, WALKER, { xy: [2, 2] }))
  .sections(leave(0))
  .sees({ 7: walker(2, 2) })
  .sections(enter(3, 8, WALKER))
  .sees({ 8: walker(0, 0) });

{
  const script = begin('an overtaken beat is neither applied nor acknowledged');
  const late = script.make({ sections: [delta(1, nudge(1, 1))] });
  script
    .sections(delta(2, nudge(2, 2)))
    .deliver(late)
    .sees({ 7: walker(102, 202) });
  script.replies({ earlier: 0b110 });
}
{
  const script = begin('the payloads of one beat apply in any order, and once');
  const first = script.make({ sections: [enter(1, 8, WALKER)] });
  const second = script.make({ beats: 0, sections: [delta(1, nudge(1, 1))] });
  script.deliver(second).replies({ earlier: 0b110 }).deliver(first).replies();
  script.deliver(script.make({ beats: 0, sections: [leave(1)] })).deliver(first);
  script.sees({ 7: walker(101, 201) }).replies();
}
{
  const script = begin('acknowledgements reach back 32 payloads');
  const [tooOld, oldest] = [8, 9].map((id) =>
    script.make({ beats: 0, sections: [enter(id, id, WALKER)] }),
  );
  script.sequence += 31;
  script.deliver(script.make({ beats: 0 })).replies({ earlier: 0 });
  script
    .deliver(tooOld)
    .deliver(oldest)
    .replies({ earlier: 2 ** 31 });
  script.sees({ 7: walker(100, 200), 9: walker(0, 0) });
  script.sequence += 31;
  script.sections().replies({ earlier: 2 ** 31 });
}

for (const beat of [65533, 32765]) {
  new Script(`the sequence and the tick wrap, and the beat passes ${beat + 2}`)
    .restart({ sequence: 65533, beat, tick: 2 ** 33 - 3 })
    .welcome({ tick: 2 ** 33 - 3 })
    .sections(enter(0, 7, WALKER, { velocity: [4, 0, 0] }))
    .sections(delta(1, nudge(0, 1)))
    .sections(delta(2, nudge(0, 2)))
    .sees({ 7: walker(2, 2) })
    .expect({ tick: 2 ** 33 + 1 })
    .replies({ newest: 1, earlier: 0b111 });
}

{
  const script = begin('the tick never goes back');
  script.deliver(script.make({ tick: 50 })).expect({ tick: 102 });
}

const streamed = (beat, bytes) => blob([3, ...u16(beat), ...bytes]);

begin('a streamed section holds for every beat')
  .sections()
  .sections()
  .notices(streamed(2, enter(4, 8, WALKER, { xy: [10, 10], words: { [HEALTH]: 5 } })))
  .sees({ 7: walker(100, 200), 8: walker(10, 10, { health: 5 }) })
  .sections(section(3, { 4: nudge(1, 1) }))
  .sees({ 7: walker(100, 200), 8: walker(11, 11, { health: 5 }) });

begin('a streamed enter that has been overtaken is ignored')
  .notices(streamed(1, enter(4, 7, WALKER, { xy: [10, 10], words: { [HEALTH]: 5 } })))
  .sees({ 7: walker(100, 200) });
