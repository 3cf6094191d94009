// The example on Redis Cluster and PostgreSQL, among bots, under every kind of fault at once. It tells what it does
// on standard error, and ends with a summary in JSON. run.mjs has its settings.
//
// It lasts until its time is up, and every fault and every deed has happened. Growth is judged only from 10 minutes
// up, as a shorter run is all warming up.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { audit, readBooks } from './audit.mjs';
import { Correspondent } from './correspondent.mjs';
import { Crowds } from './crowds.mjs';
import { loseLogAndNodes, otherFaults, processFaults, redisFaults, storeFaults } from './faults.mjs';
import { Gauges } from './gauges.mjs';
import { Pilgrim } from './pilgrim.mjs';
import { makeRelease, releaseFaults } from './releases.mjs';
import { BOTS, Dice, eventually, MINUTES, say, seconds, SEED } from './run.mjs';
import { World } from './world.mjs';

const DEEDS = ['joined', 'returned', 'traded', 'posted', 'collected', 'listed', 'bought', 'entered_dungeon', 'looted', 'migrated'];

const world = new World();
const gauges = new Gauges();
const witnesses = [new Pilgrim(world, 'pilgrim-1'), new Pilgrim(world, 'pilgrim-2'), new Correspondent(world, 'correspondent')];
const faults = {};

const fraction = () => seconds() / (MINUTES * 60);

async function inflict(name, fault, dice) {
  say(name);
  await fault(world, dice);
  faults[name] = (faults[name] ?? 0) + 1;
}

/** Deals these faults in random order, again and again, with a rest of about so long in a run of 10 minutes or more. */
async function deal(deck, restSeconds, between = () => {}) {
  const dice = new Dice(Object.keys(deck)[0]);
  for (let round = 0; ; round++)
    for (const [name, fault] of dice.shuffled(Object.entries(deck))) {
      await sleep(1000 * dice.between(0, 2 * restSeconds) * Math.min(1, MINUTES / 10));
      if (round > 0 && fraction() >= 1) return;
      await inflict(name, fault, dice);
      await between();
    }
}

/** Witnesses play for as long as faults are dealt. */
async function playUnderFaults(crowds) {
  let isOver = false;
  const dealing = Promise.all([
    deal({ ...processFaults, ...redisFaults }, 5, () => gauges.sample(world, fraction())),
    deal(storeFaults, 60),
    deal(releaseFaults, 40),
    deal(otherFaults, 15),
    deal(crowds.faults, 30),
  ]).then(() => (isOver = true));
  const playing = witnesses.map(async (witness) => {
    do await witness.round();
    while (!isOver);
    witness.leave();
    await witness.audit();
  });
  await Promise.all([dealing, ...playing]);
}

async function soak() {
  await world.start(makeRelease());
  const crowds = new Crowds(world);
  await playUnderFaults(crowds);
  for (const deed of DEEDS) await eventually(`a bot to have ${deed}`, async () => (await readBooks(world)).deeds[deed]);
  assert.doesNotMatch(world.spared('mirror').process.errors(), /gone back to its last save/);

  // These undo what players saw, as they may, so the witnesses have left. Items must still add up.
  for (let count = 0; count < MINUTES / 10; count++) await inflict('lose_log_and_nodes', loseLogAndNodes);
  await crowds.stop();

  say('audit');
  const { deeds, items, check } = await audit(world);
  const summary = {
    seed: SEED,
    seconds: Math.round(seconds()),
    bots: { at_a_time: BOTS, ...crowds.totals },
    faults: { ...faults, crashed_nodes: world.crashes },
    deeds,
    items,
    witnesses: Object.fromEntries(witnesses.map(({ account, rounds, snapshots }) => [account, { rounds, snapshots }])),
    levels_by_third: gauges.levels,
  };
  console.log(JSON.stringify(summary, null, 2));
  check();
  if (MINUTES >= 10) gauges.assertFlat();
}

// After a failure, the other parts are still at work.
const failure = await Promise.race([soak(), world.failure]).catch((error) => error);
if (failure) console.error(failure);
await world.stop();
process.exit(failure ? 1 : 0);
