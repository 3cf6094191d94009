// What an operator tells steering, from the command line, and that it outlasts a restart.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { save, tideTable } from '../../forecast/histories.mjs';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { admin, start, until, withUrl } from '../../support/server.mjs';

async function startWorld(t, data, more = '', startup = 5) {
  const steering = `steering={players_per_mirror: 50, players_per_shard: 50, calm_seconds: 1, ${more} hosters: {here: {capacity: 6, startup_seconds: ${startup}}}}`;
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data];
  const world = { ...(await withUrl(start(program, ['run', 'views', ...places, '--set', steering]))), data };
  t.after(() => world.stop());
  await until('steering to have read its store', () => admin(world, 'release', { shard: 999 }));
  const call = (args) => ['admin', ...args, '--url', world.url, '--data', data];
  const shows = (holds) => until(`${holds}`, async () => ((found) => holds(found) && found)(await admin(world, 'steering')));
  const refuses = (args, why) => {
    const { status, stderr } = throng(call(args));
    assert.equal(status, 2, stderr);
    assert.match(stderr, why);
  };
  return { ...world, shows, refuses, run: (...args) => throngJson(call(args)) };
}

const zonesOf = ({ shards }) => shards.filter(({ role, closing }) => role === 'zone' && !closing);

test('a change by hand is logged with its author, and holds until it is released', async (t) => {
  const data = scratchFolder();
  const world = await startWorld(t, data);
  assert.equal(world.run('split', '2', '--hold', '1h', '--author', 'Ada').hold_seconds, 3600);
  world.refuses(['split', '2', '--author', 'Steering'], /author must be/);
  world.refuses(['split', '2', '--hold', '9999d'], /hold_seconds must be/);
  await world.stop();

  const again = await startWorld(t, data);
  const { holds, actions } = again.run('actions');
  assert.deepEqual(holds.map(({ author, keeps }) => [author, keeps]), [['Ada', 'apart']]);
  assert.ok(actions.some(({ author, action }) => author === 'Ada' && action === 'split zone 2, adding 3'));
  assert.equal(again.run('release', '--author', 'Bo').released, 1);
  const [zone] = zonesOf(await again.shows((found) => zonesOf(found).length === 1));
  again.run('split', `${zone.id}`, '--hold', '0');
  await again.shows((found) => found.actions[0].author === 'steering' && found.actions[0].action.startsWith('merge'));
});

test('an announced event gets mirrors and zones before anyone comes', async (t) => {
  const world = await startWorld(t, scratchFolder());
  world.refuses(['announce', 'siege', '--players', '120', '--at', '5000,1'], /outside the world/);
  world.refuses(['announce', 'siege', '--players', '120', '--at', '5;1'], /X,Y/);
  world.refuses(['announce', 'siege', '--players', '120000'], /can hold \d+ players/);
  world.refuses(['announce', 'siege', '--players', '120', '--region', 'mars'], /no region 'mars'/);
  const starting = (time) => ['announce', 'siege', '--players', '120', '--start', time];
  for (const unclear of ['20:00', '2097-03-06 20:00', '06/03/2097 20:00Z']) world.refuses(starting(unclear), /with its zone/);
  for (const time of ['2097-03-06T20:00Z', '2097-03-06 21:00 +01:00', '6 March 2097, 8:00 pm UTC'])
    assert.equal(world.run(...starting(time)).events[0].from, '2097-03-06T20:00:00Z');
  world.run('cancel', 'siege');
  const { events } = world.run('announce', 'siege', '--players', '70', '--at', '300,300');
  assert.deepEqual([events[0].x, events[0].radius], [300, 100]);
  const mirrors = ({ servers }) => servers.filter(({ role, state }) => role === 'mirror' && state === 'serving').length;
  await world.shows((found) => mirrors(found) === 2 && zonesOf(found).length >= 2);
  assert.equal(world.run('cancel', 'seige').cancelled, false);
  assert.equal(world.run('cancel', 'siege').cancelled, true);
  await world.shows((found) => mirrors(found) === 1 && zonesOf(found).length === 1);
});

test('a seeded forecaster is used at once, after a restart, and with another start-up time', async (t) => {
  const data = scratchFolder();
  const world = await startWorld(t, data);
  await world.shows(({ regions }) => regions[0].forecast === 'quick' && regions[0].log_ms > 0 && regions[0].log_ms < 50);
  world.refuses(['seed', save(tideTable(20, 600))], /at least a day/);
  world.refuses(['seed', save(tideTable(100, 86400))], /every hour/);
  world.refuses(['seed', save(tideTable(200, 600)), '--region', 'mars'], /no region 'mars'/);
  assert.equal(world.run('seed', save(tideTable(4000, 60))).samples, 800);
  await world.shows(({ regions }) => regions[0].forecast === 'auto');
  await world.stop();
  const again = await startWorld(t, data, 'log_ms: {local: 70},', 120);
  await again.shows(({ regions }) => regions[0].forecast === 'auto' && regions[0].log_ms === 70);
});
