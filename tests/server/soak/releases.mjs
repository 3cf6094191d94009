// What the soak ships: new code, a new schema, and code that crashes. Each ends on good code and the first schema.
import { appendFileSync, cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { program, scratchFolder } from '../../support/program.mjs';
import { edit } from '../releases/folders.mjs';
import { BOTS, eventually, GRACE_SECONDS, MINUTES } from './run.mjs';

/** As game/soak.h numbers them. */
const BUG_SITES = { input: 1, timer: 2, tick: 3 };
const VICTIMS = 6;

let [builds, version] = [0, 1];

/** The example's folder, with one of the modules that CMakeLists.txt makes. */
export function makeRelease({ module = 'soak_first', bug } = {}) {
  const folder = scratchFolder();
  for (const part of ['worlds/realm', `soak/${module}`]) cpSync(join(dirname(program), part), folder, { recursive: true });
  // Other bytes make it a new build.
  appendFileSync(join(folder, 'realm.so'), `${builds++}`);
  const bugs = bug ? `  bug_site: ${bug}\n  bug_one_in: ${Math.ceil(BOTS / VICTIMS)}\n` : '';
  edit(folder, 'world.yaml', 'settings:\n', `game_version: ${version}\ngrace_seconds: ${GRACE_SECONDS}\npatience_seconds: 120\nsettings:\n${bugs}`);
  return folder;
}

const running = async (world) => (await world.status()).release.running;

/** A deploy may be refused or cut short by another fault, and is then made again. Gives the release. */
async function deploy(world, folder) {
  return (await eventually('a deploy', async () => (await world.command('deploy', folder)) ?? sleep(500))).release;
}

async function rollBack(world, to, ...flags) {
  await eventually('a rollback', async () => (await running(world)) === to || ((await world.command('rollback', ...flags)) ?? (await sleep(500)), false));
}

async function newestFault(world) {
  return (await world.ask('admin/faults?limit=1')).faults[0]?.fault ?? 0;
}

/** The spared node meets no bug, so this takes its shards away. */
async function exposeToBugs(world) {
  const { shards, nodes } = await world.status();
  const isSpared = ({ pid }) => pid === world.spared('node').process.child.pid;
  const shard = shards.find(({ node, players }) => players && node === nodes.find(isSpared).id);
  if (shard) await world.askOnce('admin/move', { shard: shard.id });
}

async function shipCrash(world, dice) {
  const [good, crashes, faults] = [await running(world), world.crashes, await newestFault(world)];
  await deploy(world, makeRelease({ bug: dice.pick(Object.values(BUG_SITES)) }));
  await eventually('a crash', async () => world.crashes > crashes || (await exposeToBugs(world), await sleep(1000)));
  await eventually('its record', async () => (await newestFault(world)) > faults);
  // The director may roll it back first.
  await sleep(1000 * dice.between(0, MINUTES < 1 ? 1 : 10));
  if (dice.pick([true, false])) await rollBack(world, good);
  else await deploy(world, makeRelease());
  await eventually('every measure to end', async () => (await world.status()).set_aside.length === 0);
  await world.settled();
}

export const releaseFaults = {
  async deploy(world) {
    version++;
    await deploy(world, makeRelease());
  },

  async deploy_schema_and_roll_back(world, dice) {
    const before = await running(world);
    await deploy(world, makeRelease({ module: 'soak_second' }));
    // Long enough, in a long run, for avatars to be stored under it.
    await sleep(1000 * dice.between(0.5, 1.5) * GRACE_SECONDS);
    await rollBack(world, before);
  },

  // It kills nodes, so it must not meet a loss of the log.
  ship_crash: (world, dice) => world.turns.take(() => shipCrash(world, dice)),
};
