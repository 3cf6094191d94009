// Joins with requirements: contracts, refusals, queues, reservations and other worlds.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Client } from '../../clients/typescript/sdk.mjs';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng } from '../../support/program.mjs';
import { start, until, withUrl } from '../../support/server.mjs';

const env = { ...process.env, THRONG_ADMIN_KEY: 'shared' };

async function startWorld(t, game, settings, data = scratchFolder()) {
  const flags = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
  const world = await withUrl(start(program, ['run', game, ...flags, ...settings.flatMap((each) => ['--set', each])], { env }));
  t.after(() => world.stop());
  world.ask = async (path, body, key = 'shared') => {
    const options = { method: body ? 'POST' : 'GET', headers: { authorization: `Bearer ${key}` } };
    const response = await fetch(`${world.url}/v1/${path}`, { ...options, body: body && JSON.stringify(body) });
    return { status: response.status, ...(await response.json()) };
  };
  world.join = (requirements, more) => world.ask('join', { name: 'Ada', requirements, ...more });
  world.has = (count) => until(`${count} players`, async () => (await world.ask('admin/offer')).players === count);
  return { ...world, data };
}

test('a join gets a contract, or the requirement that cannot be met', async (t) => {
  const world = await startWorld(t, 'bank', ['scheduler={genre: finance, difficulty: easy}']);
  const asked = { latency_ms: 80, snapshot_rate: 20, bandwidth: 1000, game: 'bank', genre: 'Finance' };
  const { contract } = await until('a seat', async () => {
    const answer = await world.join({ ...asked, pings: { local: 30, mars: 1 } });
    return answer.connect_token && answer;
  });
  assert.deepEqual(contract, { region: 'local', log_ms: 0, latency_ms: 80, snapshot_rate: 20, bandwidth: 64000 });
  const client = await play(t, { url: world.url, name: 'Bo', requirements: { latency_ms: 60000 } });
  assert.equal(client.contract.region, 'local');
  await until('it to be watched', async () => (await world.ask('admin/steering')).contracts.open === 1);

  for (const wrong of [
    { latency_ms: 20, pings: { local: 30 } },
    { snapshot_rate: 60 },
    { bandwidth: 1e6 },
    { game: 'chess' },
    { genre: 'horror' },
    { difficulty: 'hard' },
    { reservation: 'cup' },
  ]) {
    const { status, unmet } = await world.join(wrong);
    assert.deepEqual([status, unmet], [422, Object.keys(wrong)[0]]);
  }
  assert.match((await world.join({ latency: 5 })).error, /did you mean 'latency_ms'/);
  assert.match((await world.join({ latency_ms: 5 })).error, /needs pings/);
  assert.match((await world.join({ friends: [1] })).error, /array of at most 200 accounts/);
  for (const route of ['steering', 'offer', 'reserve', 'cancel', 'crowd'])
    assert.equal((await world.ask(`admin/${route}`, undefined, 'wrong')).status, 401);
});

test('players wait in turn for room, or for each other, and reserved room is kept', async (t) => {
  const settings = ['steering={players_per_mirror: 3, hosters: {}}'];
  const world = await startWorld(t, 'bank', settings);
  const early = new Client({ url: world.url, name: 'Early', requirements: { min_players: 2 } });
  t.after(() => early.close());
  await until('a queue', () => early.queuePosition === 1);
  const second = await play(t, { url: world.url, name: 'Second', requirements: { min_players: 2 } });
  await until('both to play', () => early.state === 'playing');

  const cup = { name: 'cup', players: 1, until: '2099-01-01T00:00:00Z' };
  await until('a reservation', async () => (await world.ask('admin/reserve', cup)).status === 200);
  assert.match((await world.ask('admin/reserve', { ...cup, name: 'big', players: 9 })).error, /can hold 2 more/);
  assert.match((await world.ask('admin/reserve', { ...cup, until: '1 May' })).error, /write one like/);
  await world.has(2);
  const [first, later] = [await world.join({}), await world.join({})];
  assert.deepEqual([first.status, first.position, later.position, first.waiting_for], [202, 1, 2, 'room']);
  for (let retry = 0; retry < 5; retry++) assert.equal((await world.join()).status, 503);
  assert.ok((await world.ask('admin/steering')).contracts.queued <= 3, 'one who retries counts once');
  await play(t, { url: world.url, name: 'Champion', requirements: { reservation: 'cup' } });

  second.close();
  await until('room', async () => {
    assert.equal((await world.join({}, { queue: later.queue })).status, 202);
    return (await world.join({}, { queue: first.queue })).status === 200;
  });

  await world.stop();
  const again = await startWorld(t, 'bank', settings, world.data);
  await until('the reservation', async () => (await again.ask('admin/steering')).reservations[0].name === 'cup');
  assert.deepEqual((await again.ask('admin/cancel', { name: 'cup' })).reservations, []);
});

test('a join goes to the world that fits, or where the friends are', async (t) => {
  const other = await startWorld(t, 'ledger', ['scheduler={difficulty: hard}']);
  const world = await startWorld(t, 'bank', [`scheduler={worlds: ["${other.url}"]}`]);
  await until('its offer', async () => (await world.join({ difficulty: 'hard' })).world === 'ledger');
  const friend = await play(t, { url: world.url, name: 'Bo', requirements: { game: 'ledger' } });
  assert.ok(await until('a trader', () => friend.get('trader', friend.avatar)));
  assert.equal((await world.join({ friends: ['nobody'] })).world, 'bank');
  await until('the friend', async () => (await world.join({ friends: [friend.account] })).world === 'ledger');
  assert.equal((await world.join({ difficulty: 'hard', snapshot_rate: 99 })).unmet, 'snapshot_rate');
});

test('a mistake in the policy is named', () => {
  for (const [policy, message] of [
    ['{rules: {dense_crowd: merge}}', /nothing, log, replicate/],
    ['{calm_second: 5}', /did you mean 'calm_seconds'/],
    ['{hosters: {eu: {kind: nomad}}}', /eu needs Nomad's address/],
    ['{hosters: {eu: {kind: nomad, url: "http://127.0.0.1:1"}}}', /need --log/],
  ]) {
    const flags = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
    const { status, stderr } = throng(['run', 'bank', ...flags, '--set', `steering=${policy}`]);
    assert.equal(status, 2);
    assert.match(stderr, message);
  }
});
