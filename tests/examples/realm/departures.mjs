// Heroes leave the example at every step of a trade. The swap happens whole, or not at all.
import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { isDeepStrictEqual } from 'node:util';
import { play } from '../../support/player.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { admin, askAdmin, start, startWorld, until, withUrl } from '../../support/server.mjs';

/** Where four zones meet. */
const MIDDLE = 240;

class Hero {
  constructor(t, server, account) {
    Object.assign(this, { t, server, account });
  }

  async join() {
    const { credential } = await askAdmin(this.server, 'join', { name: this.account, account: this.account });
    this.client = await play(this.t, { url: this.server.url, name: this.account, credential });
    await until(`${this.account} to see itself`, () => this.fields.health);
    return this;
  }

  get fields() {
    return this.client.get('hero', this.client.avatar).fields;
  }

  get trade() {
    return this.client.get('trade', this.fields.trade)?.fields;
  }

  get wealth() {
    return added({ coin: 0, potion: 0 }, ...this.fields.bag);
  }

  accept() {
    this.client.send('accept_trade', { revision: this.trade.revision });
  }

  async waitTicks(count) {
    const end = this.client.tick + count;
    while (this.client.tick < end) await new Promise((resolve) => setTimeout(resolve, 5));
  }
}

function added(wealth, ...items) {
  return items.reduce((sum, { kind, count }) => ({ ...sum, [kind]: sum[kind] + count }), wealth);
}

const swapped = (wealth, given, got) => added(wealth, { ...given, count: -given.count }, got);

/** Each is an input, and how to tell that it has taken effect. */
const STEPS = [
  [(a, b) => a.client.send('open_trade', { hero: b.client.avatar }), (a, b) => b.fields.trade_request.hero],
  [(a, b) => b.client.send('answer_trade', { hero: a.client.avatar, accept: true }), (a, b) => a.trade && b.trade],
  [(a) => a.client.send('offer_item', { slot: 0 }), (a) => a.trade.revision === 1],
  [(a, b) => b.client.send('offer_item', { slot: b.fields.bag.length - 1 }), (a, b) => a.trade.revision + b.trade.revision === 4],
  [(a) => a.accept(), (a, b) => b.trade.offers[0].accepted],
  [(a, b) => b.accept()],
];

const DEPARTURES = {
  disconnects: (hero) => hero.client.close(),
  'is kicked': ({ server, account }) => admin(server, 'kick', { account }),
  'is banned': ({ server, account }) => admin(server, 'ban', { account }),
};

const CASES = STEPS.flatMap((_, step) => [0, 1, 3].flatMap((ticks) => [0, 1].map((leaver) => ({ step, ticks, leaver }))));

/** Heroes begin anywhere in the town. Finds those that are close, and on two sides of a border. */
async function findPairs(t, server) {
  const pairs = [];
  const single = [];
  const areNeighbours = (a, b) =>
    Math.hypot(a.x - b.x, a.y - b.y) < 24 &&
    ['x', 'y'].some((axis) => Math.min(a[axis], b[axis]) < MIDDLE - 3 && Math.max(a[axis], b[axis]) > MIDDLE + 3);
  for (let number = 0; pairs.length < CASES.length; ) {
    const batch = await Promise.all(Array.from({ length: 20 }, () => new Hero(t, server, `hero-${number++}`).join()));
    await batch[0].waitTicks(5);
    for (const hero of batch) {
      const found = single.findIndex((other) => areNeighbours(hero.fields.position, other.fields.position));
      if (found < 0) single.push(hero);
      else pairs.push([hero, ...single.splice(found, 1)]);
    }
  }
  single.forEach(({ client }) => client.close());
  return pairs;
}

/** Gives what the two may end with. */
async function tradeAndLeave(pair, { step, ticks, leaver }, depart) {
  const [a, b] = pair;
  const [hers, his] = [a.fields.bag[0], b.fields.bag.at(-1)];
  const unchanged = [a.wealth, b.wealth];
  const agreed = [swapped(a.wealth, hers, his), swapped(b.wealth, his, hers)];
  for (const [send, isDone] of STEPS.slice(0, step)) {
    send(a, b);
    await until('a step of the trade', () => isDone(a, b));
  }
  STEPS[step][0](a, b);
  const [gone, partner] = [pair[leaver], pair[1 - leaver]];
  await partner.waitTicks(ticks);
  await depart(gone);
  const { server, account } = gone;
  await until('the hero to be stored', async () => !(await admin(server, `accounts/${account}`)).in_world);
  await partner.waitTicks(15);
  await until('the trade to end', () => !partner.fields.trade);
  if (partner.fields.trade_request.hero) partner.client.send('answer_trade', { hero: partner.fields.trade_request.hero, accept: true });
  await partner.waitTicks(15);
  await until('a late answer to come to nothing', () => !partner.fields.trade);
  await admin(server, 'unban', { account });
  await gone.join();
  return step === STEPS.length - 1 ? [unchanged, agreed] : [unchanged];
}

for (const zones of [1, 4]) {
  test(`on ${zones} zones`, async (t) => {
    const server = await startWorld(['--shards', `${zones}`, '--set', 'grace_seconds=0', '--set', 'save_seconds=0.5']);
    t.after(() => server.stop());
    const pairs = await findPairs(t, server);
    for (const [how, depart] of Object.entries(DEPARTURES)) {
      await t.test(`nobody loses or gains when a trader ${how}`, async () => {
        const allowed = await Promise.all(CASES.map((each, index) => tradeAndLeave(pairs[index], each, depart)));
        const isFair = (index) => allowed[index].some((ending) => isDeepStrictEqual(ending, pairs[index].map(({ wealth }) => wealth)));
        const unfair = () => CASES.filter((_, index) => !isFair(index));
        await until('every item to arrive', () => unfair().length === 0, 20).catch(() => {});
        await pairs[0][0].waitTicks(25);
        assert.deepEqual(unfair(), []);
      });
    }
  });
}

test('a world that the first release saved opens, with a trade under way', async (t) => {
  // Ada has offered her potions, and Bob his coins. Cy, who has 7 points, is in the store.
  const data = scratchFolder();
  for (const file of ['world.db', 'keys.json']) copyFileSync(new URL(`first-release/${file}`, import.meta.url), join(data, file));
  const flags = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data, '--set', 'steering=false'];
  const server = { ...(await withUrl(start(program, ['run', ...flags]))), data };
  t.after(() => server.stop());
  const [ada, bob, cy] = await Promise.all(['ada', 'bob', 'cy'].map((account) => new Hero(t, server, account).join()));
  await until('Cy to be a champion', () => cy.client.all('leaderboard')[0].fields.ranks[0]?.score === 7);
  assert.deepEqual([ada.wealth, bob.wealth], [{ coin: 10, potion: 0 }, { coin: 0, potion: 2 }]);
  await admin(server, 'kick', { account: 'ada' });
  await until('his coins', () => bob.wealth.coin === 10);
  await ada.join();
  await until('her potions', () => ada.wealth.potion === 2);
});
