// The ledger world as separate processes on a real Redis, and players who check its promises.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { admin, freePort, start, startRedis, until, withUrl } from '../../support/server.mjs';

export class Cluster {
  data = scratchFolder();
  processes = [];

  /** Four zones on two nodes, with two mirrors. `world` is a game and its flags, and `environment`
   * gives each new process's. It ends with the test. */
  static async start(test, { redis, nodes = 2, zones = 4, world = ['ledger'], environment } = {}) {
    const cluster = new Cluster();
    cluster.world = world;
    cluster.zones = zones;
    cluster.environment = environment;
    test.after(() => Promise.all(cluster.processes.map((each) => each.stop('SIGKILL'))));
    cluster.redis = redis ?? (await startRedis({ password: 'secret' }));
    cluster.processes.push(cluster.redis);
    cluster.director = await cluster.addDirector(await freePort());
    cluster.url = cluster.director.url;
    for (let count = 0; count < nodes; count++) cluster.add('node');
    for (let count = 0; count < 2; count++) cluster.add('mirror');
    await cluster.settled({ nodes, mirrors: 2 });
    return cluster;
  }

  add(role, ...args) {
    const key = role === 'director' || args.includes('--data') ? [] : ['--data', this.data];
    const added = start(program, [role, ...args, ...key, '--log', this.redis.url], { env: this.environment?.(role) });
    this.processes.push(added);
    return added;
  }

  addDirector(port = 0) {
    const places = ['--http', `127.0.0.1:${port}`, '--data', this.data];
    return withUrl(this.add('director', ...this.world, '--shards', `${this.zones ?? 4}`, ...places));
  }

  status(director = this.director) {
    return admin({ url: director.url, data: this.data }, 'status');
  }

  /** `throng admin`, which must succeed. */
  admin(...args) {
    return throngJson(['admin', ...args.map(String), '--url', this.url, '--data', this.data]);
  }

  /** `throng admin`, which must refuse. Gives its message. */
  refusal(...args) {
    const call = ['admin', ...args.map(String), '--url', this.url, '--data', this.data];
    const { status, stderr } = throng(call);
    assert.equal(status, 2, stderr);
    return stderr;
  }

  /** Waits for every shard to run, with as many of each list as given, and gives the status. */
  settled(counts = {}) {
    return until(`a settled layout with ${JSON.stringify(counts)}`, async () => {
      const status = await this.status();
      const counted = Object.entries(counts).every(([list, n]) => status[list].length === n);
      return counted && status.shards.every(({ state }) => state === 'running') && status;
    });
  }

  /** The process behind a node or mirror of the status. */
  processOf({ pid }) {
    return this.processes.find(({ child }) => child?.pid === pid);
  }

  /** Bots over UDP, beside a ring. Gives a function that stops them, and checks that they kept their avatars. */
  async addBots(ring, count = 10) {
    // No count is taken beforehand, since two mirrors may both report a player who has just moved.
    const arePresent = async () => sum((await this.status()).mirrors, 'players') >= ring.players.length + count;
    const bots = start(program, ['bots', this.url, '--count', `${count}`, '--for', '0', '--json']);
    this.processes.push(bots);
    await until('the bots', arePresent);
    return async () => {
      await until('the bots to be back', arePresent);
      await bots.stop();
      const results = JSON.parse(bots.output());
      assert.equal(results.avatars_lost, 0);
      assert.ok(results.inputs_applied > 0);
      return results;
    };
  }
}

export function askRedis({ port }, ...command) {
  const env = { ...process.env, REDISCLI_AUTH: 'secret' };
  return execFileSync('redis-cli', ['-p', `${port}`, ...command], { encoding: 'utf8', env }).trim();
}

export function untilUnhealthy({ url }) {
  return until('bad health', async () => (await fetch(`${url}/healthz`)).status === 503);
}

export function sum(list, key) {
  return list.reduce((total, each) => total + each[key], 0);
}

/** Players in a ring, each of whom keeps paying the next a numbered coin. */
export class Ring {
  static async start(test, url, count = 6) {
    const ring = new Ring();
    const joins = Array.from({ length: count }, (_, n) => play(test, { url, name: `P${n}` }));
    ring.players = (await Promise.all(joins)).map((client) => {
      const player = { client, avatar: client.avatar, paid: 0, receipts: [] };
      client.onEvent('receipt', ({ number }) => player.receipts.push(number));
      return player;
    });
    const timer = setInterval(() => ring.paying && ring.pay(), 50);
    test.after(() => clearInterval(timer));
    return ring;
  }

  paying = true;

  pay() {
    for (const [index, player] of this.players.entries()) {
      const to = this.players[(index + 1) % this.players.length].avatar;
      player.paid += player.client.send('pay', { to, number: player.paid + 1 });
    }
  }

  payerOf(index) {
    return this.players.at(index - 1);
  }

  /** Waits until everyone has received a coin that is paid after this call. */
  flows(coins = 5) {
    const goals = this.players.map((_, index) => this.payerOf(index).paid + coins);
    const reached = ({ receipts }, index) => receipts.at(-1) >= goals[index];
    return until('coins to flow', () => this.players.every(reached));
  }

  /** Every coin has arrived once and in order, and every avatar is the one it was. */
  async audit() {
    await this.flows();
    this.paying = false;
    const arrived = ({ receipts }, index) => receipts.at(-1) === this.payerOf(index).paid;
    await until('the last coins', () => this.players.every(arrived));
    for (const [index, { client, avatar, paid, receipts }] of this.players.entries()) {
      const received = this.payerOf(index).paid;
      assert.equal(client.avatar, avatar);
      assert.deepEqual(receipts, Array.from({ length: received }, (_, n) => n + 1));
      await until('gold to add up', () => traderOf(client).gold === received - paid);
    }
    this.paying = true;
  }
}

export function traderOf(client) {
  return client.get('trader', client.avatar).fields;
}
