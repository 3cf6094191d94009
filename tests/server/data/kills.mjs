// A world with no Redis is killed, and comes back with all that its players saw.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { askAdmin, start, until, withUrl } from '../../support/server.mjs';
import { traderOf } from '../processes/cluster.mjs';

const KILLS = Number(process.env.KILLS ?? 12);

/** Pairs of traders, in which one pays the other. It saves only when told to. */
class Ledger {
  data = scratchFolder();
  traders = ['a', 'b', 'c', 'd', 'e', 'f'].map((account) => ({ account, seen: 0, paid: 0 }));

  constructor(t) {
    this.test = t;
    t.after(() => this.world?.stop('SIGKILL'));
  }

  command(game, ...flags) {
    const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', this.data];
    return ['run', game, ...places, '--set', 'save_seconds=3600', '--set', 'grace_seconds=600', ...flags];
  }

  ask(path, body) {
    return askAdmin({ url: this.world.url, data: this.data }, path, body);
  }

  async start(game = 'ledger', ...flags) {
    this.world = await withUrl(start(program, this.command(game, ...flags)));
    await Promise.all(this.traders.map(async (trader) => {
      const { credential } = await this.ask('join', { name: trader.account, account: trader.account });
      trader.client = await play(this.test, { url: this.world.url, name: trader.account, credential });
      await until('its avatar', () => traderOf(trader.client));
    }));
    return this;
  }

  /** Pays until the world ends, and notes the last that each trader saw. */
  trade() {
    const look = () => {
      for (const trader of this.traders) if (trader.client.get('trader', trader.client.avatar)) trader.seen = traderOf(trader.client).gold;
    };
    for (const trader of this.traders) trader.avatar = trader.client.avatar;
    const timer = setInterval(() => {
      look();
      for (const [payer, payee] of this.pairs()) payer.paid += payer.client.send('pay', { to: payee.avatar, number: 1 });
    }, 10);
    this.traded = this.world.ended.then(async () => {
      await sleep(30); // For what is still on its way.
      clearInterval(timer);
      look();
      for (const { client } of this.traders) client.close();
    });
  }

  async tradeUntilRicher() {
    const goal = this.traders[1].seen + 5;
    this.trade();
    await until('coins to flow', () => this.traders[1].seen >= goal);
  }

  async stop(signal = 'SIGKILL') {
    const code = await this.world.stop(signal);
    await this.traded;
    return code;
  }

  pairs() {
    return [0, 2, 4].map((index) => this.traders.slice(index, index + 2));
  }

  /** Each coin that anyone saw paid has arrived, once. */
  async audit() {
    for (const [payer, payee] of this.pairs()) {
      const gold = ({ client }) => traderOf(client).gold;
      await until(`${payer.account}'s coins to arrive`, () => gold(payer) + gold(payee) === 0, 20);
      assert.deepEqual([payer.client.avatar, payee.client.avatar], [payer.avatar, payee.avatar], this.world.errors());
      assert.ok(gold(payee) >= Math.max(payee.seen, -payer.seen), `${gold(payee)} is less than was seen`);
      assert.ok(gold(payee) <= payer.paid);
      payer.paid = gold(payee);
      [payer.seen, payee.seen] = [gold(payer), gold(payee)];
    }
  }

  change(statement) {
    const sql = 'import sqlite3, sys; sqlite3.connect(sys.argv[1], isolation_level=None).execute(sys.argv[2])';
    execFileSync('python3', ['-c', sql, join(this.data, 'world.db'), statement]);
  }

  logFiles() {
    return readdirSync(this.data).filter((name) => /\.log\d$/.test(name)).map((name) => join(this.data, name));
  }

  assertBackAtSave(cause) {
    assert.match(this.world.errors(), cause);
    assert.equal(traderOf(this.traders[1].client).gold, 0);
  }
}

/** A world that has saved its traders, and is killed once they have traded. */
async function killed(t, meanwhile = () => {}) {
  const ledger = await new Ledger(t).start();
  await ledger.ask('admin/save', {});
  await ledger.tradeUntilRicher();
  await meanwhile(ledger);
  await ledger.stop();
  return ledger;
}

test('kills at any moment undo nothing, whatever the world then starts with', async (t) => {
  const ledger = await new Ledger(t).start();
  const moment = (round, most) => ((round * 0.618) % 1) * most;
  for (let round = 0; round < KILLS; round++) {
    ledger.trade();
    await sleep(moment(round, 600));
    // Each of these begins or ends a shard, or a save, just before the kill.
    if (round % 3 === 0) ledger.traders[round % 6].client.send('order', { word: round % 2 ? 'leave' : 'enter' });
    if (round % 3 === 1) ledger.ask('admin/split', { shard: 2 }).catch(() => {});
    if (round % 4 === 2) ledger.ask('admin/save', {}).catch(() => {});
    await sleep(moment(round + 7, 200));
    await ledger.stop();

    const flags = [round < KILLS / 2 ? 'ledger' : 'next_ledger', '--shards', `${1 + (round % 4)}`, '--nodes', '2'];
    // And while it saves that log, and starts.
    for (let again = 0; again < 2; again++) {
      const starting = start(program, ledger.command(...flags));
      await sleep(moment(2 * round + again, 250));
      await starting.stop('SIGKILL');
      assert.doesNotMatch(starting.errors(), /no whole moment|damaged|another run/);
    }
    await (await ledger.start(...flags)).audit();
  }
  assert.ok(ledger.traders[1].seen > KILLS);
  for (const file of ledger.logFiles()) assert.equal(statSync(file).mode & 0o077, 0);
  assert.equal(await ledger.stop('SIGINT'), 0);
  assert.deepEqual(ledger.logFiles(), []);
});

test('a backup after a kill holds all that players saw, as does the copy that a restore keeps', async (t) => {
  const [earlier, later] = ['earlier', 'later'].map((name) => join(scratchFolder(), name));
  const restore = (file) => throngJson(['admin', 'restore', file, '--data', ledger.data]);
  const ledger = await killed(t, ({ data }) => throngJson(['admin', 'backup', earlier, '--data', data]));
  restore(restore(earlier).replaced_is_kept_in);
  await (await ledger.start()).audit();

  await ledger.tradeUntilRicher();
  await ledger.stop();
  throngJson(['admin', 'backup', later, '--data', ledger.data]);
  ledger.data = scratchFolder();
  restore(later);
  await (await ledger.start()).audit();
});

test('--from-save, a restore and the reset each discard the log', async (t) => {
  const backup = join(scratchFolder(), 'backup');
  const ledger = await killed(t, ({ data }) => throngJson(['admin', 'backup', backup, '--data', data]));
  throngJson(['admin', 'restore', backup, '--data', ledger.data]);
  (await ledger.start()).assertBackAtSave(/^(?!.*did not stop cleanly)/s);
  await ledger.tradeUntilRicher();
  await ledger.stop();
  (await ledger.start('ledger', '--from-save')).assertBackAtSave(/--from-save discards what came after its last save/);
  await ledger.stop();
  for (const name of readdirSync(ledger.data)) if (name.startsWith('world.db')) rmSync(join(ledger.data, name));
  assert.deepEqual(readdirSync(ledger.data).filter((name) => name.includes('ledger')), []);
});

test("a log that is damaged, another world's or an earlier run's is discarded, and that is said", async (t) => {
  const ledger = await killed(t);
  const [file] = ledger.logFiles();
  const earlier = readFileSync(file);
  const damaged = Buffer.from(earlier);
  damaged[damaged.length >> 1] ^= 1;
  writeFileSync(file, damaged);
  (await ledger.start()).assertBackAtSave(/its log on disk is damaged; what came after its last save is lost/);
  assert.equal(await ledger.stop('SIGINT'), 0);
  writeFileSync(file, earlier);
  (await ledger.start()).assertBackAtSave(/is of another run/);
  assert.equal(await ledger.stop('SIGINT'), 0);
  copyFileSync((await killed(t)).logFiles()[0], file);
  (await ledger.start()).assertBackAtSave(/is not this store's/);
});

test('a full disk is reported at once and at the next start, and nothing is lost once it has room', async (t) => {
  const limit = ({ world }, bytes) => execFileSync('prlimit', ['--pid', `${world.child.pid}`, `--fsize=${bytes}:`]);
  const fill = (ledger) => {
    limit(ledger, 1);
    return until('a report', () => /cannot write .*ledger\.log\d: .*a kill takes the world back/.test(ledger.world.errors()));
  };
  const ledger = await killed(t, fill);
  (await ledger.start()).assertBackAtSave(/is incomplete, as after a full disk/);

  for (const trader of ledger.traders) trader.seen = 0;
  await fill(ledger);
  await ledger.tradeUntilRicher();
  limit(ledger, 'unlimited');
  await until('a report', () => ledger.world.errors().includes('the log is on disk again'));
  await ledger.stop();
  await (await ledger.start()).audit();
});

test('a log that cannot be saved stops the start, and stays', async (t) => {
  const ledger = await killed(t);
  ledger.change("CREATE TRIGGER refuse BEFORE UPDATE OF saves ON worlds BEGIN SELECT raise(FAIL, 'no room'); END");
  const { status, stderr } = throng(ledger.command('ledger', '--for', '0.01'));
  assert.equal(status, 1);
  assert.match(stderr, /cannot be saved: .*no room.*Nothing is lost/);
  const backUp = () => throng(['admin', 'backup', join(scratchFolder(), 'backup'), '--data', ledger.data]);
  assert.match(backUp().stderr, /cannot be saved: .*no room/);
  ledger.change('DROP TRIGGER refuse');
  assert.equal(backUp().status, 0);
  await (await ledger.start()).audit();
});

test('an action that cannot be recorded is logged before a kill could lose it, and recorded later', async (t) => {
  const ledger = await new Ledger(t).start();
  ledger.change("CREATE TRIGGER refuse BEFORE INSERT ON world_actions BEGIN SELECT raise(FAIL, 'no room'); END");
  await ledger.ask('admin/kick', { account: 'a' });
  const lines = () => ledger.world.errors().match(/not taken this for the record: .*"kick".*"admin".*"a"/g);
  await until('a line', lines);
  ledger.change('DROP TRIGGER refuse');
  await until('its record', async () => (await ledger.ask('admin/record')).actions.some(({ action }) => action === 'kick'));
  assert.equal(lines().length, 1);
});

test('log files that are deleted under a running world are written again', async (t) => {
  const ledger = await killed(t, async (running) => {
    for (const file of running.logFiles()) rmSync(file);
    await until('new files', () => running.logFiles().length);
    await running.ask('admin/status');
  });
  await (await ledger.start()).audit();
});

test('an input that crashes game code undoes nothing, even if a kill follows', async (t) => {
  const ledger = await killed(t, async ({ traders, world }) => {
    traders[0].client.send('order', { word: 'crash' });
    await until('a crash', () => world.errors().includes('game code crashed'));
  });
  await (await ledger.start()).audit();
});
