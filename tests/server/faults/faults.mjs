// Game code fails in every way, in real processes, and only what it touched is hurt.
import assert from 'node:assert/strict';
import { appendFileSync, copyFileSync, cpSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { Client } from '../../clients/typescript/sdk.mjs';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { play } from '../../support/player.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { program, scratchFolder, throng } from '../../support/program.mjs';
import { askAdmin, start, startRedis, until, withUrl } from '../../support/server.mjs';

const CURSE = { tick: 1, leave: 2, shard: 3 };
const goldOf = (client) => client.get('person', client.avatar)?.fields.gold;
const hasGold = (client, gold) => until(`${gold} gold`, () => goldOf(client) === gold);

class Brittle {
  data = scratchFolder();
  folder = scratchFolder();

  constructor(t, mended = '0') {
    this.test = t;
    cpSync(join(dirname(program), 'worlds/brittle'), this.folder, { recursive: true, dereference: true });
    writeFileSync(join(this.folder, 'mended'), mended);
    t.after(() => this.world?.stop('SIGKILL'));
  }

  command(...flags) {
    return ['run', this.folder, '--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', this.data, '--shards', '2', ...flags];
  }

  async start(...flags) {
    this.world = await withUrl(start(program, this.command(...flags)));
    return this;
  }

  ask(path, body) {
    return askAdmin({ url: this.world.url, data: this.data }, path, body);
  }

  admin(...args) {
    return throng(['admin', ...args, '--url', this.world.url, '--data', this.data]);
  }

  async options(name) {
    const { credential } = await this.ask('join', { name, account: name });
    return { url: this.world.url, name, credential };
  }

  async play(name) {
    const client = await play(this.test, await this.options(name));
    await until('its gold', () => goldOf(client) !== undefined);
    return client;
  }

  /** Gives why a join is refused. */
  async refusal(name) {
    const client = new Client(await this.options(name));
    this.test.after(() => client.close());
    return refusalOf(client);
  }

  /** Waits for a fault with these values. */
  fault(wanted) {
    const matches = (each) => Object.entries(wanted).every(([key, value]) => (value instanceof RegExp ? value.test(each[key]) : each[key] === value));
    return until(`a fault like ${Object.values(wanted)}`, async () => (await this.ask('admin/faults')).faults.find(matches));
  }

  deaths() {
    return this.world.errors().match(/^throng: game code /gm)?.length ?? 0;
  }

  hex(account, curse) {
    return this.ask('admin/events', { id: `hex ${account}`, account, type: 'hex', fields: { curse } });
  }

  /** Puts a build with no bugs in its place. */
  mend() {
    writeFileSync(join(this.folder, 'mended'), '1');
    const module = join(this.folder, 'brittle.so');
    copyFileSync(module, `${module}.new`);
    appendFileSync(`${module}.new`, '\0');
    renameSync(`${module}.new`, module);
  }
}

async function refusalOf(client) {
  await until('a refusal', () => client.state === 'refused');
  return client.reason;
}

/** Its inputs are still applied, once each. */
async function assertPlaying(client) {
  const gold = goldOf(client);
  client.send('count', {});
  await hasGold(client, gold + 1);
}

test('every way of failing costs one input, which is recorded with its backtrace', async (t) => {
  const manners = { crash: /^Aborted/, exit: /^called exit/, _exit: /^called exit/, _Exit: /^called exit/, overflow: /^Segmentation/, hang: /^hung/, block: /^hung/, spawn: /^(spawned|hung)/, memory: /^(ran away|hung)/ };
  for (const words of [['crash', 'exit'], ['block', '_exit'], ['_Exit'], ['overflow', 'hang'], ['spawn', 'memory']]) {
    const game = await new Brittle(t).start();
    const other = await game.play('Other');
    for (const word of words) {
      const client = await game.play(word);
      client.send('order', { word });
      await assertPlaying(client);
      await assertPlaying(other);
      const fault = await game.fault({ account: word, state: 'dropped', backtrace: manners[word] });
      assert.deepEqual([fault.in, fault.type, fault.fields.word, fault.entity], ['input', 'order', word, `${client.avatar}`]);
      assert.match(fault.backtrace, /brittle\.c:\d+/);
    }
    assert.equal(game.deaths(), words.length);
    assert.equal(await game.world.stop(), 0);
  }
});

test('an input that takes what memory is left is stopped before the kernel would kill it', async (t) => {
  const game = new Brittle(t);
  const scarce = join(scratchFolder(), 'meminfo');
  writeFileSync(scarce, 'MemTotal: 8000000 kB\nMemAvailable: 40000 kB\n');
  const asUser = process.getuid() === 0 ? [] : ['--map-root-user'];
  const apart = ['--mount', ...asUser, 'sh', '-c', 'mount --bind "$0" /proc/meminfo && exec "$@"', scarce];
  game.world = await withUrl(start('unshare', [...apart, program, ...game.command()]));
  const client = await game.play('Hoarder');
  client.send('order', { word: 'hoard' });
  await assertPlaying(client);
  await game.fault({ account: 'Hoarder', state: 'dropped', backtrace: /^(ran away|hung)/ });
});

test('one who keeps at it is disconnected, and then quarantined, away from other nodes', async (t) => {
  const game = await new Brittle(t).start('--nodes', '2');
  const east = await game.play('East');
  const { shards, nodes } = await game.ask('admin/status');
  const eastern = shards.find(({ players }) => players) ?? shards.at(-1);
  const { pid } = nodes.find(({ id }) => id === eastern.node);
  const flood = (client) => Array.from({ length: 100 }, () => client.send('order', { word: 'crash' }));

  let vandal = await game.play('Vandal');
  flood(vandal);
  assert.match(await refusalOf(vandal), /something that you did/);
  assert.equal(game.deaths(), 2);
  vandal = await game.play('Vandal');
  await assertPlaying(vandal);
  flood(vandal);
  assert.match(await refusalOf(vandal), /kept safe/);
  assert.match(await game.refusal('Vandal'), /kept safe/);
  assert.equal(game.deaths(), 3);
  await assertPlaying(east);
  const after = await game.ask('admin/status');
  assert.equal(after.nodes.find(({ id }) => id === after.shards.find((each) => each.id === eastern.id).node).pid, pid);

  const { fault } = await game.fault({ state: 'kept', account: 'Vandal' });
  assert.match(game.admin('faults').stdout, /Vandal/);
  assert.equal(game.admin('faults', '--retry', `${fault}`).status, 0);
  await game.fault({ fault, state: 'retried' });
  assert.equal(goldOf(await game.play('Vandal')), 11);
});

test("a type of input that several trip is barred, and what an input spawned is that input's fault", async (t) => {
  const game = await new Brittle(t).start();
  for (const name of ['A', 'B', 'C', 'D']) {
    const client = await game.play(name);
    client.send('order', { word: 'mine' });
    await assertPlaying(client);
  }
  assert.equal(game.deaths(), 3);
  const { fault } = await game.fault({ in: 'input', account: 'C', measures: /newcomers/ });
  assert.match(game.admin('faults', `${fault}`).stdout, /brittle\.c:\d+/);
  assert.match(game.admin('faults', '--discard', `${fault}`).stderr, /for which anything is kept/);
});

test('an instance that cannot start is barred, and suspends nothing', async (t) => {
  const game = await new Brittle(t).start();
  for (const name of ['A', 'B', 'C']) {
    (await game.play(name)).send('order', { word: 'pit' });
    await game.fault({ in: 'instance', account: name, state: 'dropped' });
  }
  const client = await game.play('D');
  client.send('order', { word: 'pit' });
  await assertPlaying(client);
  await game.ask('admin/save', {});
  await assertPlaying(await game.play('E'));
  assert.equal(game.deaths(), 3);
  assert.match(game.world.errors(), /into the pit/);
});

async function keepAndMend(game, restart) {
  const [ann, bob, cat, dan] = await Promise.all(['Ann', 'Bob', 'Cat', 'Edda'].map((name) => game.play(name)));
  ann.send('order', { word: 'cursed coin', to: bob.avatar });
  await game.fault({ in: 'event', account: 'Ann', state: 'returned' });
  await hasGold(ann, 10);

  const order = (id) => ({ id, account: 'Bob', type: 'coin', fields: { is_cursed: true } });
  const fate = async (id, state) => until(`${id} to be ${state}`, async () => (await game.ask(`admin/events?id=${id}`)).state === state);
  await game.ask('admin/events', order('paid'));
  await fate('paid', 'set_aside');
  assert.deepEqual(await game.ask('admin/events', order('paid')), { id: 'paid', repeated: true, state: 'set_aside' });
  await game.ask('admin/events', { ...order('refunded'), account: 'Edda' });
  await game.ask('admin/faults/discard', { fault: (await game.fault({ event_id: 'refunded', state: 'kept' })).fault });
  await fate('refunded', 'discarded');

  dan.send('order', { word: 'alarm' });
  await game.fault({ in: 'timer', account: 'Edda', state: 'kept' });

  await game.hex('Cat', CURSE.tick);
  assert.match(await refusalOf(cat), /kept safe/);
  assert.equal((await game.fault({ in: 'tick', account: 'Cat', state: 'kept' })).fields.curse, CURSE.tick);
  bob.send('order', { word: 'coin', to: cat.avatar });
  await game.ask('admin/events', { id: 'gift', account: 'Cat', type: 'coin', fields: {} });
  await fate('gift', 'set_aside');

  assert.match(await game.refusal('Trouble'), /kept safe/);
  assert.equal(game.deaths(), 6);
  assert.deepEqual([goldOf(ann), goldOf(bob), goldOf(dan)], [10, 10, 10]);

  await restart();
  await Promise.all([fate('paid', 'applied'), fate('gift', 'applied')]);
  await until('nothing to be kept', async () => (await game.ask('admin/faults')).faults.every(({ state }) => state !== 'kept'));
  const golds = { Ann: 10, Bob: 11, Cat: 11, Edda: 110, Trouble: 10 };
  for (const [name, gold] of Object.entries(golds)) await hasGold(await game.play(name), gold);
}

test('what is of value is returned or kept, and a new build tries it again', async (t) => {
  const game = await new Brittle(t).start('--watch');
  await keepAndMend(game, () => game.mend());
});

test('the same on Redis and PostgreSQL, across restarts from the save', async (t) => {
  const [database, redis] = await Promise.all([startPostgres(), startRedis()]);
  const flags = ['--log', redis.url, '--store', database.url, '--nodes', '2', '--from-save'];
  const game = await new Brittle(t).start(...flags);
  t.after(() => Promise.all([redis.stop(), database.stop()]));
  await keepAndMend(game, async () => {
    assert.equal(await game.world.stop(), 0);
    await game.start(...flags);
    assert.match(await game.refusal('Cat'), /kept safe/);
    assert.equal(game.deaths(), 0);
    assert.equal(await game.world.stop(), 0);
    game.mend();
    await game.start(...flags, '--set', 'tick_rate=30');
  });
});

test('an event whose sender is gone is kept', async (t) => {
  const game = await new Brittle(t).start();
  const heir = await game.play('Heir');
  heir.send('order', { word: 'bequest' });
  await game.fault({ type: 'coin', state: 'kept' });
  game.mend();
  assert.equal(game.admin('deploy', game.folder).status, 0);
  await hasGold(heir, 11);
});

test('a crash in leave keeps the avatar, and one with nobody to blame suspends its shard alone', async (t) => {
  const game = await new Brittle(t).start();
  const [west, east, leaver] = await Promise.all(['West', 'East', 'Elsa'].map((name) => game.play(name)));
  await game.hex('Elsa', CURSE.leave);
  await until('the curse', () => leaver.get('person', leaver.avatar).fields.curse);
  await game.ask('admin/kick', { account: 'Elsa' });
  await game.fault({ in: 'leave', account: 'Elsa', state: 'kept' });
  assert.equal((await game.ask('admin/accounts/Elsa')).in_world, true);

  await game.hex('West', CURSE.shard);
  assert.match(await refusalOf(west), /suspended/);
  assert.equal(game.deaths(), 3);
  const { shards } = await game.ask('admin/status');
  assert.deepEqual(shards.map(({ state }) => state), ['running', 'suspended', 'running']);
  assert.match(game.admin('split', `${shards[1].id}`).stderr, /is suspended/);
  await assertPlaying(east);
  await game.ask('admin/save', {});

  await game.ask('admin/events', { id: 'cure', account: 'West', type: 'hex', fields: { curse: 0 } });
  await game.fault({ event_id: 'cure', state: 'kept' });
  writeFileSync(join(game.folder, 'mended'), '1');
  assert.equal(game.admin('deploy', game.folder).status, 0);
  await game.ask('admin/faults/retry', { fault: 'all' });
  await until('the cure', async () => (await game.ask('admin/events?id=cure')).state === 'applied');
  await assertPlaying(await game.play('West'));
});

test('a game that crashes as it loads or starts ends the run, and says so', (t) => {
  const loading = throng(new Brittle(t, 'x').command(), { timeout: 60000 });
  assert.match(loading.stderr, /crashes as it loads/);
  assert.equal(loading.status, 2);
  const starting = throng(new Brittle(t, 's').command(), { timeout: 60000 });
  assert.match(starting.stderr, /in start[^]*brittle\.c:\d+[^]*crashes as the world starts/);
  assert.equal(starting.status, 1);

  const saved = new Brittle(t);
  assert.equal(throng(saved.command('--for', '0.1')).status, 0);
  writeFileSync(join(saved.folder, 'mended'), 's');
  const extended = throng(saved.command('--set', 'areas={annex: {bounds: [0, 0, 9, 9]}}'), { timeout: 60000 });
  assert.match(extended.stderr, /crashes as the world starts/);
});

test('the console lists faults as text, and retries or discards them', async (t) => {
  const game = await new Brittle(t).start();
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const { admin_key } = JSON.parse(readFileSync(join(game.data, 'keys.json')));
  await page.goto(`${game.world.url}/console#key=${admin_key}`);
  (await game.play('<b>Ann')).send('order', { word: 'alarm' });
  await shows(page, '#faults td', '<b>Ann');
  await page.locator('#faults summary').click();
  await shows(page, '#faults pre', 'brittle.c');
  await page.getByRole('button', { name: 'Discard' }).waitFor();
  await screenshot(page, 'console-faults');
  await page.setViewportSize({ width: 390, height: 700 });
  await screenshot(page, 'console-faults-phone');

  await page.getByRole('button', { name: 'Retry' }).click();
  await game.fault({ fault: 2, state: 'kept' });
  await shows(page, '#faults td', 'retried');
  page.on('dialog', (dialog) => dialog.accept());
  await page.getByRole('button', { name: 'Discard' }).click();
  await game.fault({ fault: 2, state: 'discarded' });
  assert.equal(game.deaths(), 2);
});
