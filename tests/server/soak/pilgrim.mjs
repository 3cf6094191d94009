// A witness who keeps coming back to solve a shrine's puzzles, and is given a point by the backend each time.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { throngJson } from '../../support/program.mjs';
import { GRACE_SECONDS } from './run.mjs';
import { Witness } from './witness.mjs';

export class Pilgrim extends Witness {
  rounds = 0;
  boards = new Set();

  async solve() {
    // A shrine is silent while the catalog is empty, so pray until it speaks.
    const { attempt, board } = await this.until('to get a puzzle', async () => {
      if (this.hero.riddle.board) return { ...this.hero.riddle };
      if (!this.hero.awaits_shrine) this.client.send('pray', { daily: false, pack: '' });
      return sleep(200);
    });
    assert.ok(!this.boards.has(board), `${this.account} got ${board} twice`);
    this.boards.add(board);
    const moves = throngJson(['puzzle', 'solve', 'lunar', board]).solution.join(' ');
    await this.until('to get a verdict', async () => {
      if (this.hero.riddle.attempt !== attempt) return true;
      this.client.send('answer_riddle', { attempt, moves });
      return sleep(500);
    });
  }

  async round() {
    const { account } = this;
    // Every other absence is long enough for the avatar to be stored.
    if (this.rounds) await sleep(1000 * (this.rounds % 2 ? GRACE_SECONDS + 3 : 2));
    await this.world.ask('admin/events', { id: `${account}-${this.rounds++}`, account, type: 'killed', fields: { points: 1 } });
    await this.join();
    await this.solve();
    await this.until('to get its gift', () => this.hero.score >= this.rounds);
    this.leave();
  }

  /** A point for each gift, and a gem and a solved attempt for each puzzle. */
  async audit() {
    const { fields } = (await this.world.ask(`admin/accounts/${this.account}`)).avatar;
    const gems = fields.bag.find(({ kind }) => kind === 'gem').count;
    const { attempted, solved } = await this.world.ask(`puzzles/history?player=${this.account}`);
    assert.deepEqual([fields.score, gems, attempted, solved], Array(4).fill(this.rounds));
  }
}
