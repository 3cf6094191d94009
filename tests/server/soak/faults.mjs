// What the soak does to processes, servers, clocks and the layout. Each fault takes the world and dice.
//
// Throng promises to lose nothing unless the log is lost together with a process that wrote to it. So faults
// of processes and of Redis take turns, and all others come on top of them.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, MINUTES } from './run.mjs';
import { ROLES } from './world.mjs';

/** Some are too short to be noticed, and in a long run some outlast a client's patience. */
const aWhile = (dice) => sleep(1000 * dice.between(0.3, MINUTES < 1 ? 2 : 7));

/** `pids` must be of processes that the soak has started. One of them may just have ended. */
function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== 'ESRCH') throw error;
    }
  }
}

export async function whilePaused(pids, work) {
  const resume = () => signalAll(pids, 'SIGCONT');
  process.on('exit', resume);
  signalAll(pids, 'SIGSTOP');
  try {
    await work();
  } finally {
    process.off('exit', resume);
    resume();
  }
}

const inTurn = (fault) => (world, dice) =>
  world.turns.take(async () => {
    await fault(world, dice);
    await world.settled();
  });

// Processes

async function makeActive(world, post) {
  const other = world.all('director').find((each) => each !== post);
  const isActive = async () => (await world.activeDirector()).post === post;
  if (!(await isActive())) await whilePaused([other.process.child.pid], () => eventually('a takeover', isActive));
}

const kill = (role) => async (world, dice) => {
  const post = dice.pick(world.all(role).filter(({ spared }) => !spared));
  if (role === 'director') await makeActive(world, post);
  await sleep(dice.between(0, 1000));
  await post.process.stop('SIGKILL');
};

const pause = (role) => async (world, dice) => {
  const post = role === 'director' ? (await world.activeDirector()).post : dice.pick(world.all(role));
  await whilePaused([post.process.child.pid], () => aWhile(dice));
};

export const processFaults = Object.fromEntries(
  ROLES.flatMap((role) => [[`kill_${role}`, inTurn(kill(role))], [`pause_${role}`, inTurn(pause(role))]]),
);

// Redis. It never fails over by itself here, since a busy machine could then make it do so out of turn.

async function pickMaster({ redis }, dice) {
  const master = dice.pick(await redis.masters());
  const port = (await redis.ask(master, 'info', 'replication')).match(/slave0:.*port=(\d+)/)[1];
  return { master, replica: redis.members.find((member) => `${member.port}` === port) };
}

/** After an election that fails, Redis holds no other for minutes. So in the end the replica does without one. */
function promote({ redis }, replica, ...manner) {
  let tries = 0;
  return eventually('a promotion', async () => {
    await redis.ask(replica, 'cluster', 'failover', ...(tries++ < 20 ? manner : ['takeover']));
    await sleep(500);
    return (await redis.ask(replica, 'role')).startsWith('master');
  });
}

async function killRedis(world, dice) {
  const { master, replica } = await pickMaster(world, dice);
  await master.process.stop('SIGKILL');
  await aWhile(dice);
  await promote(world, replica, 'force');
  await world.redis.revive(master);
  await world.redis.whole();
}

async function pauseRedis(world, dice) {
  const { master } = await pickMaster(world, dice);
  await whilePaused([master.process.child.pid], () => aWhile(dice));
}

/** The master may be paused meanwhile, and then wakes in the belief that it still is one. */
async function failRedisOver(world, dice) {
  const { master, replica } = await pickMaster(world, dice);
  if (dice.pick([true, false])) await promote(world, replica);
  else await whilePaused([master.process.child.pid], () => promote(world, replica, 'force').then(() => aWhile(dice)));
  await world.redis.whole();
}

export const redisFaults = { kill_redis: inTurn(killRedis), pause_redis: inTurn(pauseRedis), fail_redis_over: inTurn(failRedisOver) };

// The store

function postgresPids({ database }) {
  const { pid } = database.child;
  return [pid, ...readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g).map(Number)];
}

export const storeFaults = {
  async kill_postgres(world, dice) {
    signalAll(postgresPids(world), 'SIGKILL');
    await world.database.ended;
    await aWhile(dice);
    await world.database.restart();
    await world.ask('admin/save', {});
  },

  async pause_postgres(world, dice) {
    await whilePaused(postgresPids(world), () => aWhile(dice));
    await world.ask('admin/save', {});
  },
};

// Clocks, and changes of the layout. A change may be refused while another fault is under way.

const HOUR = 3600;

function change(world, action, choose) {
  return eventually(action, async () => world.askOnce(`admin/${action}`, choose(await world.status())));
}

const zonesOf = ({ shards }) => shards.filter(({ role, area }) => role === 'zone' && !area);

export const otherFaults = {
  step_clock(world, dice) {
    dice.pick(world.posts).clock.set(dice.pick([0, 5, -5, 90, -90, HOUR, -HOUR, 30 * HOUR, -30 * HOUR]));
  },

  move_shard: (world, dice) => change(world, 'move', ({ shards }) => ({ shard: dice.pick(shards).id })),

  async split_and_merge(world, dice) {
    const before = zonesOf(await world.status()).map(({ id }) => id);
    const shard = dice.pick(before);
    const added = async () => zonesOf(await world.status()).find(({ id }) => !before.includes(id));
    // An order whose director then dies may or may not have been carried out.
    const order = async (action, body, isDone) => {
      await eventually(action, async () => (await isDone()) || (await world.askOnce(`admin/${action}`, body).then(() => sleep(1000))));
    };
    await order('split', { shard }, added);
    const other = (await eventually('the new zone', added)).id;
    await aWhile(dice);
    await order('merge', { shard, other }, async () => !(await added()));
  },
};

/** What no world survives whole: it goes back to its last save. */
export async function loseLogAndNodes(world) {
  const wentBack = () => world.spared('mirror').process.errors().split('gone back to its last save').length;
  const before = wentBack();
  const mortal = world.all('node').filter(({ spared }) => !spared);
  await eventually('a shard on a mortal node', async () => {
    const { shards, nodes } = await world.status();
    const { id } = nodes.find(({ pid }) => pid === mortal[0].process.child.pid);
    await (shards[0].node === id || world.askOnce('admin/move', { shard: shards[0].id, node: id }));
    return shards[0].node === id;
  });
  await world.settled();
  await sleep(1000);
  const masters = await world.redis.masters();
  await Promise.all([...mortal.map(({ process }) => process.stop('SIGKILL')), ...masters.map((each) => world.redis.ask(each, 'flushall'))]);
  await eventually('the last save', async () => wentBack() > before || (await world.askOnce('admin/give-up', {}), false));
  await world.settled();
}
