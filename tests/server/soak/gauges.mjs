// Samples what could leak, and compares the last third of a run with its middle third.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { askRedis } from '../processes/cluster.mjs';

// The slack is for small counts, such as the keys of instances, which come and go.
const [TOLERANCE, SLACK] = [1.1, 4];

export class Gauges {
  samples = [];

  /** `processes` are by name, and must stay alive. */
  sample(fraction, processes, redis) {
    const values = {};
    for (const [name, { child }] of Object.entries(processes)) {
      const status = readFileSync(`/proc/${child.pid}/status`, 'utf8');
      values[`${name}, KB`] = Number(status.match(/RssAnon:\s*(\d+)/)[1]);
      values[`${name}, descriptors`] = readdirSync(`/proc/${child.pid}/fd`).length;
    }
    const redisNumber = (name) => Number(askRedis(redis, 'info').match(`${name}:(\\d+)`)[1]);
    values['Redis, KB'] = Math.round(redisNumber('used_memory') / 1024);
    values['Redis, connections'] = redisNumber('connected_clients');
    values['Redis, keys'] = Number(askRedis(redis, 'dbsize'));
    this.samples.push({ third: Math.floor(fraction * 3), values });
  }

  median(name, third) {
    const values = this.samples.filter((each) => each.third === third).map((each) => each.values[name]);
    return values.sort((a, b) => a - b)[values.length >> 1];
  }

  assertFlat() {
    const names = Object.keys(this.samples.at(-1).values);
    const rows = names.map((name) => ({ name, middle: this.median(name, 1), last: this.median(name, 2) }));
    console.table(rows);
    assert.deepEqual(rows.filter(({ middle, last }) => last > middle * TOLERANCE + SLACK), []);
  }
}
