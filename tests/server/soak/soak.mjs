// The example on Redis and PostgreSQL, among bots that come and go, while processes are killed.
// It lasts SOAK_MINUTES. Growth is judged only from 10 minutes up, as a shorter run is all warming up.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Cluster } from '../processes/cluster.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { program } from '../../support/program.mjs';
import { askAdmin, freePort, start, until } from '../../support/server.mjs';
import { Gauges } from './gauges.mjs';
import { Pilgrim } from './pilgrim.mjs';

const MINUTES = Number(process.env.SOAK_MINUTES ?? 0.5);
const GRACE_SECONDS = 15;
const WAVES = 3;
const BOTS_A_WAVE = 20;
const WAVE_SECONDS = Math.min(120, MINUTES * 30);
const KILL_SECONDS = Math.min(15, MINUTES * 8);

class Soak {
  kills = { node: 0, mirror: 0, director: 0 };
  bots = { connected: 0, reconnects: 0, inputs_applied: 0 };
  turnedIn = new Map();
  gauges = new Gauges();

  async start(t) {
    const database = await startPostgres();
    const settings = ['steering=false', `grace_seconds=${GRACE_SECONDS}`].flatMap((each) => ['--set', each]);
    const cluster = await Cluster.start(t, { nodes: 3, world: ['realm', '--store', database.url, ...settings] });
    t.after(() => database.stop());
    const standby = await cluster.addDirector(await freePort());
    const { nodes, mirrors } = await cluster.status();
    // These two are never killed, so that a leak in them would show.
    this.lasting = { node: cluster.processOf(nodes[0]), mirror: cluster.processOf(mirrors[0]) };
    return Object.assign(this, { cluster, directors: [cluster.director, standby], began: Date.now() });
  }

  get fraction() {
    return (Date.now() - this.began) / (MINUTES * 60000);
  }

  async repeat(work) {
    for (let turn = 0; this.fraction < 1; turn++) await work(turn);
  }

  ask = (path, body) =>
    until(`a director to answer ${path}`, async () => {
      const director = await this.activeDirector();
      return askAdmin({ url: director.url, data: this.cluster.data }, path, body);
    });

  /** On a busy machine the two may change places by themselves. */
  activeDirector() {
    const ifActive = async (each) => ((await this.cluster.status(each)).director === 'active' ? each : Promise.reject());
    return until('an active director', () => Promise.any(this.directors.map(ifActive)));
  }

  async killDirector() {
    const active = await this.activeDirector();
    await active.stop('SIGKILL');
    await this.ask('admin/save', {});
    this.directors[this.directors.indexOf(active)] = await this.cluster.addDirector(new URL(active.url).port);
  }

  async killOne(role) {
    const members = (await this.ask('admin/status'))[`${role}s`].map((each) => this.cluster.processOf(each));
    const mortal = members.filter((each) => each !== this.lasting[role] && !each.child.killed);
    await mortal[0].stop('SIGKILL');
    const { child } = this.cluster.add(role);
    await until(`a new ${role}`, async () => (await this.ask('admin/status'))[`${role}s`].some(({ pid }) => pid === child.pid));
  }

  /** The active director is spared after the first third, so that its memory can be followed. */
  async kill(turn) {
    await sleep(KILL_SECONDS * 1000);
    const roles = this.fraction < 1 / 3 ? ['director', 'node', 'mirror'] : ['node', 'mirror'];
    const role = roles[turn % roles.length];
    await (role === 'director' ? this.killDirector() : this.killOne(role));
    this.kills[role]++;
  }

  async wave(seed) {
    const flags = ['--count', BOTS_A_WAVE, '--for', WAVE_SECONDS, '--seed', seed, '--json'].map(String);
    const bots = start(program, ['bots', await this.door(), ...flags]);
    await bots.ended;
    const results = JSON.parse(bots.output());
    assert.equal(results.avatars_lost, 0);
    for (const key of Object.keys(this.bots)) this.bots[key] += results[key];
  }

  async door() {
    const { mirrors } = await this.ask('admin/status');
    return `http://${mirrors.find(({ pid }) => pid === this.lasting.mirror.child.pid).http}`;
  }

  async sample() {
    await sleep(5000);
    const { entities } = await this.ask('admin/entities?type=journal&limit=1000');
    for (const { id, fields } of entities) {
      assert.ok(fields.turned_in >= (this.turnedIn.get(id) ?? 0), `journal ${id} went back`);
      this.turnedIn.set(id, fields.turned_in);
    }
    if (this.fraction > 1 / 3 + 0.02 && this.fraction < 1)
      this.gauges.sample(this.fraction, { ...this.lasting, director: await this.activeDirector() }, this.cluster.redis);
  }

  /** Prints what the processes have complained of, and checks that none ended by itself. */
  reviewProcesses() {
    const { processes } = this.cluster;
    console.log([...new Set(processes.flatMap((each) => each.errors().split('\n')))].join('\n'));
    assert.deepEqual(processes.filter(({ child }) => !child.killed && (child.exitCode ?? child.signalCode) !== null), []);
  }

  /** With everybody gone, no hero, journal, party or open trade is left, and no claim on a camp. */
  async auditEmptyWorld() {
    const all = async (type) => (await this.ask(`admin/entities?type=${type}`)).entities;
    for (const type of ['hero', 'journal', 'party'])
      await until(`the last ${type} to go`, async () => (await all(type)).length === 0);
    await until('every trade to close', async () => (await all('trade')).every(({ fields }) => fields.closed));
    await until('every claim to be released', async () => {
      const board = Buffer.from((await all('quest_board'))[0].fields.state, 'base64');
      const [firstClaims, campBytes] = [32, 48]; // See throng_quest_board.
      for (let at = firstClaims; at < board.length; at += campBytes) if (board.readUInt32LE(at)) return false;
      return true;
    });
  }
}

test('nothing is lost and nothing grows while processes are killed', async (t) => {
  const soak = await new Soak().start(t);
  const door = await soak.door();
  const pilgrims = ['ada', 'bo', 'cy', 'di'].map((account) => new Pilgrim(t, account, door, soak.ask));
  const waves = Array.from({ length: WAVES }, async (_, wave) => {
    await sleep((wave * WAVE_SECONDS * 1000) / WAVES);
    await soak.repeat((turn) => soak.wave(turn * WAVES + wave));
  });
  // Every other absence is long enough for the avatar to be stored.
  const awayMs = (turn) => (turn % 2 ? GRACE_SECONDS + 3 : 2) * 1000;
  await Promise.all([
    ...waves,
    ...pilgrims.map((pilgrim) => soak.repeat((turn) => pilgrim.visit(awayMs(turn)))),
    soak.repeat((turn) => soak.kill(turn)),
    soak.repeat(() => soak.sample()),
  ]).finally(() => soak.reviewProcesses());

  await soak.auditEmptyWorld();
  for (const pilgrim of pilgrims) await pilgrim.audit();
  const total = (numbers) => numbers.reduce((sum, each) => sum + each, 0);
  const quests = total([...soak.turnedIn.values()]);
  console.log({ killed: soak.kills, bots: soak.bots, quests, puzzles: total(pilgrims.map(({ visits }) => visits)) });
  assert.deepEqual((await soak.ask('admin/status')).set_aside, []);
  if (MINUTES >= 10) soak.gauges.assertFlat();
});
