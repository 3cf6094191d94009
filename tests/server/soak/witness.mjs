// A player who checks, in every snapshot, that nothing which they have seen is undone.
import assert from 'node:assert/strict';
import { inspect } from 'node:util';
import { Client } from '../../clients/typescript/sdk.mjs';
import '../../support/player.mjs';
import { eventually } from './run.mjs';

export class Witness {
  snapshots = 0;
  /** The most that it has seen of each thing that can only rise. */
  #seen = new Map();

  /** game/module.c knows witnesses by their accounts. */
  constructor(world, name) {
    Object.assign(this, { world, account: `witness-${name}` });
  }

  get hero() {
    return this.client.get('hero', this.client.avatar)?.fields;
  }

  count(kind) {
    return this.hero.bag.reduce((sum, item) => sum + (item.kind === kind ? item.count : 0), 0);
  }

  async join() {
    const { account, world } = this;
    this.credential ??= (await world.ask('join', { name: account, account })).credential;
    const client = (this.client = new Client({ url: world.door, name: account, credential: this.credential }));
    const deliver = client.deliver.bind(client);
    client.deliver = (payload) => {
      deliver(payload);
      if (client.state === 'playing' && this.hero) this.check(() => this.look());
    };
    this.listen?.(client);
    await this.until('to play', () => true);
  }

  /** Fails the soak from within a listener. */
  check(work) {
    try {
      work();
    } catch (error) {
      this.world.fail(error);
    }
  }

  rises(what, value) {
    const most = this.#seen.get(what) ?? 0;
    assert.ok(value >= most, `${this.account} saw ${what} go back from ${most} to ${value}`);
    this.#seen.set(what, value);
  }

  look() {
    this.snapshots++;
    this.avatar ??= this.client.avatar;
    assert.equal(this.client.avatar, this.avatar);
    this.rises('its age', this.hero.age);
    this.rises('its score', this.hero.score);
    this.rises('its gems', this.count('gem'));
  }

  /** A shard that a bad release has suspended turns its players away, and a person would then try again. */
  async until(what, attempt) {
    const isRefused = () => this.client.state === 'refused';
    const explain = () => assert.fail(`${this.account} failed ${what}: ${inspect([this.client.state, this.client.reason, this.hero])}`);
    const result = await eventually(what, () => isRefused() || (this.client.state === 'playing' && this.hero && attempt())).catch(explain);
    if (!isRefused()) return result;
    assert.match(this.client.reason, /fault|suspend/);
    await this.world.settled();
    await this.join();
    return this.until(what, attempt);
  }

  leave() {
    this.client?.close();
  }
}
