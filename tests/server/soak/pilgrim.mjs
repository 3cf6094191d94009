// A player of the example who keeps coming back to solve a shrine's puzzles, and counts what is due.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { play } from '../../support/player.mjs';
import { throngJson } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';

const WAY_TO_SHRINE = [{ x: 246, y: 246 }, { x: 250, y: 250 }];

export class Pilgrim {
  visits = 0;
  boards = new Set();

  /** `ask(path, body)` calls a route with the admin key, until a director answers. */
  constructor(test, account, url, ask) {
    Object.assign(this, { test, account, url, ask });
  }

  get hero() {
    return this.client.get('hero', this.client.avatar).fields;
  }

  async walkTo({ x, y }) {
    await until(`${this.account} to walk`, () => {
      const at = this.hero.position;
      const way = Math.hypot(x - at.x, y - at.y);
      const speed = way < 2 ? 0 : Math.min(1, way / 6) / way;
      this.client.send('steer', { x: (x - at.x) * speed, y: (y - at.y) * speed });
      return speed === 0;
    }, 120);
  }

  async solve() {
    // A shrine is silent while the catalog is empty, so pray until it speaks.
    const { attempt, board } = await until(`a puzzle for ${this.account}`, () => {
      if (!this.hero.riddle.board && !this.hero.awaits_shrine) this.client.send('pray', { daily: false, pack: '' });
      return this.hero.riddle.board && this.hero.riddle;
    }, 120);
    assert.ok(!this.boards.has(board), `${this.account} got ${board} twice`);
    this.boards.add(board);
    const moves = throngJson(['puzzle', 'solve', 'lunar', board]).solution.join(' ');
    await until('the answer to go', () => this.client.send('answer_riddle', { attempt, moves }));
    await until(`a verdict for ${this.account}`, () => !this.hero.riddle.board);
  }

  /** Is given a point by the backend, joins, solves a puzzle, leaves, and stays away a while. */
  async visit(awayMs) {
    const { account } = this;
    const gift = { id: `${account}-${this.visits++}`, account, type: 'killed', fields: { points: 1 } };
    await this.ask('admin/events', gift);
    const { credential } = await this.ask('join', { name: account, account });
    this.client = await play(this.test, { url: this.url, name: account, credential });
    this.avatar ??= this.client.avatar;
    assert.equal(this.client.avatar, this.avatar);
    if (this.visits === 1) for (const goal of WAY_TO_SHRINE) await this.walkTo(goal);
    await this.solve();
    await until(`the gift to ${account}`, () => this.hero.score >= this.visits);
    this.client.close();
    await sleep(awayMs);
  }

  /** Once it is stored: a point for each gift, and a gem and a solved attempt for each puzzle. */
  async audit() {
    const { fields } = (await this.ask(`admin/accounts/${this.account}`)).avatar;
    const gems = fields.bag.find(({ kind }) => kind === 'gem').count;
    const { attempted, solved } = await this.ask(`puzzles/history?player=${this.account}`);
    assert.deepEqual([fields.score, gems, attempted, solved], Array(4).fill(this.visits));
  }
}
