// A crowd's handles and codes, and how it is drawn between its rare updates.
import { HEALTH, Script, TELEPORTS, WALKER, walker } from './script.mjs';
import { blob, crowdEnter, crowdLeave, crowdUpdate, enter, exact, leave, rough, scatter, u16, whole } from './wire.mjs';

/** Entity 8 is in the crowd's handle 0, as of tick 102. */
const begin = (name, parts = { xy: [100, 200] }) =>
  new Script(name).welcome().sections(crowdEnter(0, 8, WALKER, parts));
const update = (bytes) => crowdUpdate({ 0: bytes });
const pose = (tick, x, y, facing = 0) => ({ pose: { id: '8', tick, gives: [x / 4, y / 4, 0], facing } });

begin('a rough code gives the middle of its cell, unless what is known is in it')
  .sections(update(rough(103, 209)))
  .sees({ 8: walker(100, 212) })
  .sections(update(rough(-1900, 2200, { sixteenths: 15, words: { [HEALTH]: 4 } })))
  .sees({ 8: walker(-1900, 2204, { facing: 992, health: 4 }) });

begin('an exact code takes its high bits from what is known', { xy: [70000, -70000] })
  .sections(update(exact(74000, -73999, { facing: 1023 })))
  .sees({ 8: walker(74000, -73999, { facing: 1023 }) })
  .sections(update(exact(70001, -70001, { z: -3, facing: 70, words: { [HEALTH]: 9 } })))
  .sections(update(rough(70001, -70001, { sixteenths: 1 })))
  .sees({ 8: walker(70001, -70001, { z: -3, facing: 70, health: 9 }) });

begin('a whole code sets only the parts that it has')
  .sections(update(whole({ xy: [-500000, 3], z: 7, facing: 300 })))
  .sections(update(whole({ atRest: true, words: { [HEALTH]: 2 } })))
  .sees({ 8: walker(-500000, 3, { z: 7, facing: 300, health: 2 }) });

begin('a scattered section crosses blocks, reads past empty handles, and may be padded')
  .sections(crowdEnter(1, 9, WALKER), crowdEnter(9000, 10, WALKER))
  .sections(
    scatter({ 0: exact(1, 2), 1: exact(3, 4), 5: rough(0, 0, { words: { [HEALTH]: 1 } }), 9000: exact(5, 6), 99999: exact(0, 0) }),
    [64, 64],
  )
  .sees({ 8: walker(1, 2), 9: walker(3, 4), 10: walker(5, 6) });

begin("a crowd's handles are apart from the player's own, and an enter moves an entity between them")
  .sections(enter(0, 7, WALKER))
  .sees({ 7: walker(0, 0), 8: walker(100, 200) })
  .sections(enter(1, 8, WALKER, { xy: [1, 1] }), crowdEnter(1, 7, WALKER, { xy: [2, 2] }))
  .sections(crowdLeave(0), leave(0))
  .sees({ 7: walker(2, 2), 8: walker(1, 1) })
  .sections(crowdLeave(1))
  .sees({ 8: walker(1, 1) })
  .notices(blob([3, ...u16(8), ...crowdEnter(4, 9, WALKER, { words: { [HEALTH]: 5 } })]))
  .sees({ 8: walker(1, 1), 9: walker(0, 0, { health: 5 }) });

// It walks two steps a tick. Things are drawn 2.5 ticks behind the newest.
begin('a far walker sets out from where it was drawn, catches up, and keeps its course')
  .after(20, update(exact(140, 200)))
  .expect(pose(119.5, 100, 200))
  .after(10)
  .expect(pose(129.5, 137.5, 200))
  .after(10, update(exact(180, 200)))
  .expect(pose(139.5, 175, 200))
  .after(15)
  .expect(pose(154.5, 205, 200))
  .expect(pose(200, 210, 200))
  .after(200)
  .expect(pose(350, 308, 200));

begin('one that has come to rest glides back there, and stays')
  .after(20, update(exact(140, 200)))
  .after(20, update(whole({ xy: [140, 200], atRest: true })))
  .expect(pose(139.5, 175, 200))
  .after(10)
  .expect(pose(149.5, 157.5, 200))
  .after(50)
  .expect(pose(199.5, 140, 200));

begin('a member of a crowd snaps after a teleport')
  .after(20, update(exact(140, 200)))
  .sections(update(whole({ xy: [900, 900], words: { [TELEPORTS]: 1 } })))
  .expect(pose(120.5, 900, 900))
  .after(9)
  .expect(pose(129.5, 900, 900));

begin('an entity that changes its handle does not jump')
  .sections(enter(0, 8, WALKER, { xy: [112, 200] }))
  .expect(pose(100.5, 100, 200))
  .after(3)
  .expect(pose(103.5, 106, 200))
  .after(9, crowdEnter(7, 8, WALKER, { xy: [112, 236] }))
  .expect(pose(112.5, 112, 200))
  .after(3)
  .expect(pose(115.5, 112, 218));
