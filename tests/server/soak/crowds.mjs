// The example's own bots, in crowds that each play for a while and then make way for newcomers.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { program } from '../../support/program.mjs';
import { start } from '../../support/server.mjs';
import { whilePaused } from './faults.mjs';
import { BOTS, GRACE_SECONDS, SEED } from './run.mjs';

const CROWDS = 4;

export class Crowds {
  totals = { crowds: 0, reconnects: 0, inputs_applied: 0, avatars_lost: 0 };
  #begun = 0;

  constructor(world) {
    this.world = world;
    this.playing = Array.from({ length: CROWDS }, () => this.#begin());
  }

  #begin() {
    const flags = ['--count', Math.ceil(BOTS / CROWDS), '--for', 0, '--seed', SEED * 10000 + this.#begun++].map(String);
    return start(program, ['bots', this.world.door, '--world', this.world.folder, ...flags, '--json']);
  }

  async #end(crowd) {
    await crowd.stop();
    assert.match(crowd.output(), /^{/, `bots ended with ${crowd.child.exitCode ?? crowd.child.signalCode}: ${crowd.errors()}`);
    const results = { crowds: 1, ...JSON.parse(crowd.output()) };
    for (const key of Object.keys(this.totals)) this.totals[key] += results[key];
    assert.equal(results.avatars_lost, 0);
  }

  faults = {
    /** They fall silent until their heroes are stored, in the middle of whatever they were doing, and come back. */
    pause_bots: (_, dice) => whilePaused([dice.pick(this.playing).child.pid], () => sleep(1000 * (GRACE_SECONDS + 8))),

    replace_bots: async () => {
      await this.#end(this.playing.shift());
      this.playing.push(this.#begin());
    },
  };

  stop() {
    return Promise.all(this.playing.map((crowd) => this.#end(crowd)));
  }
}
