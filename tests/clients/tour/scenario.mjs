// One scenario for every client, all at once in one world, on a bad link.
//
// A visitor is a program that takes a URL and a name, and joins with {"latency_ms": 2000}. It
// predicts a walk in a circle at 6 m/s, and with every fifth step sends `ask` with the next number.
// It leaves on `farewell`. It prints:
//
//   state STATE QUEUE_POSITION ACCOUNT    when the state or the place in the queue changes
//   entered TYPE, left TYPE
//   echo NUMBER EDITION AVATAR NAME CORRECTIONS LEAD ALLOCATED
//
// LEAD is the metres from its position as the server last sent it to where it is drawn, and
// ALLOCATED the bytes that a garbage collector has given to its updates so far.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { scratchFolder } from '../../support/program.mjs';
import { admin, freePort, startRedis, startWorld, until } from '../../support/server.mjs';

/** The game in a folder of its own, for `throng run` to build. */
export function copyOfTour() {
  const folder = scratchFolder();
  cpSync('tests/clients/tour', folder, { recursive: true });
  const head = 'cmake_minimum_required(VERSION 3.25)\nproject(tour C)\nfind_package(Throng REQUIRED)\n';
  edit(folder, 'CMakeLists.txt', /^/, head);
  return folder;
}

function edit(folder, file, before, after) {
  writeFileSync(join(folder, file), readFileSync(join(folder, file), 'utf8').replace(before, after));
}

/** Another world, which has each visitor ping it and wait in its queue, and then sends them on. */
async function startLobby(t, world) {
  const server = createServer(async (request, response) => {
    const answer = (status, body, headers) => response.writeHead(status, headers).end(JSON.stringify(body));
    const url = `${world.url}/v1/join?matched=1`;
    if (request.url === '/v1/regions') return answer(200, { regions: { local: { ping_url: `${world.url}/v1/ping` } } });
    const { queue, requirements } = JSON.parse(await text(request));
    if (!(requirements?.pings?.local >= 0)) return answer(400, { error: 'it has not pinged' });
    return queue === 'a1' ? answer(307, { url }, { location: url }) : answer(202, { queue: 'a1', position: 3 });
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => (server.close(), server.closeAllConnections()));
  return `http://127.0.0.1:${server.address().port}`;
}

class Visitor {
  constructor(name, process) {
    Object.assign(this, { name, process });
  }

  lines(kind) {
    const whole = this.process.output().split(/\r?\n/).slice(0, -1);
    return whole.map((line) => line.split(' ')).filter(([first]) => first === kind).map((words) => words.slice(1));
  }

  get states() {
    return this.lines('state').map(([state]) => state);
  }

  get account() {
    return this.lines('state').at(-1)[2];
  }

  get echoes() {
    return this.lines('echo').map(([number, edition, avatar, name, corrections, lead, allocated]) => ({
      number: +number, edition: +edition, avatar, name, corrections: +corrections, lead: +lead, allocated: +allocated,
    }));
  }

  seen(type) {
    const count = (kind) => this.lines(kind).filter(([each]) => each === type).length;
    return count('entered') - count('left');
  }

  async until(what, test) {
    const ended = () => this.process.child.exitCode !== null;
    await until(what, () => test() || ended()).catch(() => {});
    assert.ok(test(), `${this.name} waited for ${what}:\n${this.process.output().slice(-600)}${this.process.errors()}`);
  }

  async playsOn() {
    const { length } = this.echoes;
    await this.until('more echoes', () => this.echoes.length >= length + 8);
  }

  assertHeardEachOnce() {
    const numbers = this.echoes.map(({ number }) => number);
    assert.deepEqual(numbers, numbers.map((_, index) => index + 1), this.name);
  }
}

/** `starters` has, by name, a function that starts a visitor with a URL and that name. */
export async function playScenario(t, starters) {
  const [folder, redis] = [copyOfTour(), await startRedis()];
  t.after(() => redis.stop());
  const link = ['--latency', '150', '--jitter', '20', '--loss', '5'];
  const place = ['--http', `127.0.0.1:${await freePort()}`];
  const world = await startWorld([folder, '--watch', '--log', redis.url, '--mirrors', '2', ...link, ...place]);
  t.after(() => world.stop());
  const lobby = await startLobby(t, world);
  const visitors = Object.entries(starters).map(([name, start]) => new Visitor(name, start(lobby, name)));
  t.after(() => Promise.all(visitors.map(({ process }) => process.stop('SIGKILL'))));
  const all = (work) => Promise.all(visitors.map(work));
  const order = ({ account }, word) => admin(world, 'events', { id: `${word} ${account}`, account, type: 'order', fields: { word } });

  await t.test('they join, by way of pings, a queue and another world', () => all(async (visitor) => {
    await visitor.until('the others', () => visitor.seen('visitor') === visitors.length);
    assert.ok(visitor.lines('state').some(([state, position]) => state === 'connecting' && position === '3'), visitor.name);
    assert.equal(visitor.seen('fountain'), 1);
  }));

  await t.test('they predict exactly, hear each event once, and allocate nothing', () => all(async (visitor) => {
    await visitor.playsOn();
    const settled = visitor.echoes.length;
    await visitor.playsOn();
    await visitor.playsOn();
    const steady = visitor.echoes.slice(settled);
    const leads = steady.map(({ lead }) => lead).sort((a, b) => a - b);
    assert.ok(leads[leads.length >> 1] > 0.4, `${visitor.name} is ahead by ${leads}`);
    assert.equal(steady.at(-1).corrections, steady[0].corrections, visitor.name);
    assert.equal(steady.at(-1).allocated, steady[0].allocated, visitor.name);
    visitor.assertHeardEachOnce();
  }));

  await t.test('they enter an instance, and come back', () => all(async (visitor) => {
    await order(visitor, 'enter');
    await visitor.until('the crypt', () => visitor.seen('statue') === 1 && !visitor.seen('fountain'));
    await order(visitor, 'return');
    await visitor.until('the square', () => visitor.seen('fountain') === 1 && !visitor.seen('statue'));
  }));

  await t.test('new code is swapped in, and nobody is disconnected', async () => {
    const states = visitors.map((visitor) => visitor.states);
    edit(folder, 'tour.c', 'EDITION = 1', 'EDITION = 2');
    await all((visitor) => visitor.until('the new code', () => visitor.echoes.at(-1).edition === 2));
    assert.deepEqual(visitors.map((visitor) => visitor.states), states);
  });

  await t.test('their mirrors die, and they lose nothing', async () => {
    for (const { pid } of (await admin(world, 'status')).mirrors) process.kill(pid, 'SIGKILL');
    await all(async (visitor) => {
      await visitor.until('a new mirror', () => visitor.states.includes('lost') && visitor.states.at(-1) === 'playing');
      await visitor.playsOn();
      visitor.assertHeardEachOnce();
    });
  });

  await t.test('a release adds a field before those that they read', async () => {
    edit(folder, 'tour.c', 'EDITION = 2', 'EDITION = 3');
    await all((visitor) => visitor.until('the new code', () => visitor.echoes.at(-1).edition === 3));
    const losses = (visitor) => visitor.states.filter((state) => state === 'lost').length;
    const before = visitors.map(losses);
    edit(folder, 'schema.yaml', '      name:', '      luck: u64\n      name:');
    edit(folder, 'tour.c', 'EDITION = 3', 'EDITION = 4');
    await all(async (visitor, index) => {
      await visitor.until('the new schema', () => visitor.echoes.at(-1).edition === 4);
      await visitor.playsOn();
      assert.equal(losses(visitor), before[index]);
      await visitor.until('the others', () => visitor.seen('visitor') === visitors.length);
      const { echoes, name } = visitor;
      assert.ok(echoes.every(({ number }, at) => !at || number > echoes[at - 1].number), `${name} heard ${echoes.slice(-30).map(({ number }) => number)}`);
      assert.deepEqual([...new Set(echoes.map((each) => `${each.avatar} ${each.name}`))], [`${echoes[0].avatar} ${name}`]);
    });
  });

  await t.test('they leave, with no error', () => all(async (visitor) => {
    await order(visitor, 'leave');
    await until(`${visitor.name} to end`, () => visitor.process.child.exitCode !== null);
    assert.deepEqual([await visitor.process.ended, visitor.process.errors()], [0, '']);
  }));
}
