// Samples what could leak, and compares the last third of a run with its middle third.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { ROLES } from './world.mjs';

// The slack is for small counts, such as the keys of shards, which come and go.
const [TOLERANCE, SLACK] = [1.1, 4];

function ofProcess({ role, process }) {
  const status = readFileSync(`/proc/${process.child.pid}/status`, 'utf8');
  return {
    [`${role}_kb`]: Number(status.match(/RssAnon:\s*(\d+)/)[1]),
    [`${role}_descriptors`]: readdirSync(`/proc/${process.child.pid}/fd`).length,
  };
}

async function ofRedis(redis) {
  const infos = await Promise.all((await redis.masters()).map((master) => redis.ask(master, 'info')));
  const sum = (pattern) => infos.reduce((total, info) => total + Number(info.match(pattern)?.[1] ?? 0), 0);
  return {
    redis_kb: Math.round(sum(/used_memory_dataset:(\d+)/) / 1024),
    redis_connections: sum(/connected_clients:(\d+)/),
    // A reader that asks for a stream which is gone leaves a mark, for a day.
    redis_lasting_keys: sum(/db0:keys=(\d+)/) - sum(/db0:.*expires=(\d+)/),
  };
}

export class Gauges {
  samples = [];

  /** Call it between faults. A director that stands by holds less, so it is measured only while it is active. */
  async sample(world, fraction) {
    const { post: active } = await world.activeDirector();
    const posts = ROLES.map((role) => world.spared(role)).filter((post) => post.role !== 'director' || post === active);
    const values = Object.assign(await ofRedis(world.redis), ...posts.map(ofProcess));
    this.samples.push({ third: Math.floor(fraction * 3), values });
  }

  /** The median; or for descriptors the least, since a crowd's joins leave connections idle for a while. */
  level(name, third) {
    const values = this.samples.filter((each) => each.third === third && name in each.values).map((each) => each.values[name]);
    return values.sort((a, b) => a - b)[name.endsWith('descriptors') ? 0 : values.length >> 1] ?? null;
  }

  /** Of each third. */
  get levels() {
    const names = new Set(this.samples.flatMap(({ values }) => Object.keys(values)));
    return Object.fromEntries([...names].map((name) => [name, [0, 1, 2].map((third) => this.level(name, third))]));
  }

  assertFlat() {
    const isFlat = ([, middle, last]) => middle !== null && last !== null && last <= middle * TOLERANCE + SLACK;
    assert.deepEqual(Object.entries(this.levels).filter(([, thirds]) => !isFlat(thirds)), []);
  }
}
