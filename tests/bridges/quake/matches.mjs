// Real matches: Debian's OpenArena server, game and client, with Redis.
import assert from 'node:assert/strict';
import { copyFileSync, existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program, throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { isolated } from '../../support/isolated.mjs';
import { query, startBots, startClient, startMatch, startMirror, startStockServer } from './openarena.mjs';

/** Stops it when the test ends. */
async function own(t, starting) {
  const started = await starting;
  t.after(() => started.stop('SIGTERM'));
  return started;
}

const watchOne = ['--count', '1', '--transcript'];
const names = async (udp) => [...(await query(udp, 'getstatus')).matchAll(/^-?\d+ \d+ "(.*)"$/gm)].map((line) => line[1]);

const placesVisited = (bot) => new Set(bot.errors().match(/^at \S+ \S+/gm)).size;

/** Types a line on one console, and waits for its effect on another. */
function cause(typist, line, listener, effect) {
  const from = listener.errors().length;
  typist.type(line);
  return listener.says(effect, from);
}

async function stockClient(t) {
  const match = await own(t, startMatch(['--map', 'oa_dm1', '--mirrors', '2']));
  const witness = await own(t, startBots(match.mirrors[1].udp, [...watchOne, '--spectate', '--trace']));
  const client = await own(t, startClient(match.mirrors[0].udp, 'Ann'));
  await client.says(/now playing/);

  // The witness follows Ann, so it is sent only what the game server made of her input.
  await cause(client, '+attack', witness, /ammunition [1-9]\d /);
  client.type('-attack; +forward; +left');
  await until('Ann to move', () => placesVisited(witness) > 8);
  await cause(client, '-forward; -left; say hello mirrors', witness, /chat "Ann.*hello mirrors/);
  await client.says(/Ann\^7.*hello mirrors/);

  await cause(match, 'map_restart 0', client, /Ann\^7 entered the game/);
  await cause(match, 'map oa_dm2', client, /CL_InitCGame[^]*Ann\^7 entered the game/);
  await cause(client, 'say still here', witness, /chat "Ann.*still here/);
  assert.match(await query(match.mirrors[0].udp, 'getinfo'), /\\mapname\\oa_dm2\\/);

  await cause(client, '+scores; wait 20; screenshotJPEG match', client, /Wrote screenshots/);
  const picture = join(client.home, 'baseoa/screenshots/match.jpg');
  await until('a picture of more than a blank screen', () => readFileSync(picture).length > 20000);
  copyFileSync(picture, join(dirname(program), 'quake-client.jpg'));
  await cause(match, 'kick ann', client, /unloading cgame/);
  assert.equal((await witness.finish()).errors, 0);
}

async function sameAsStock(t) {
  // This map has doors between areas, and the last two places look into portals.
  // None is exactly where a player can spawn.
  const places = ['-65 -704 -24', '1217 240 -400', '513 896 40', '-641 -704 -16', '1473 -928 -24'];
  const tour = ['team s', ...places.map((place) => `setviewpos ${place} 0`)];
  const stock = await own(t, startStockServer(['set sv_floodProtect 0', 'devmap oa_dm3']));
  const match = await own(t, startMatch(['--command', 'devmap oa_dm3']));
  const sights = async (udp) => {
    const bot = await own(t, startBots(udp, ['--count', '1', '--still', '--trace', ...tour.flatMap((line) => ['--command', line])]));
    await bot.says(/^at 1473 -928 .*\n/m);
    await bot.stop();
    const lines = bot.errors().split('\n');
    return places.map((place) => lines.findLast((line) => line.startsWith(`at ${place.replace(/\S+$/, '')}`)));
  };
  const [theirs, ours] = await Promise.all([sights(stock.udp), sights(match.mirrors[0].udp)]);
  // On a busy machine, a bot may pass through a place between two snapshots.
  const common = [...places.keys()].filter((at) => ours[at] && theirs[at]);
  assert.ok(common.length >= 3);
  for (const at of common) assert.equal(ours[at], theirs[at]);

  const bots = await own(t, startBots(stock.udp, [...watchOne, '--count', '4', '--trace', '--command', 'say hello stock']));
  await bots.says(/chat "Bot1.*hello stock/);
  await until('a bot to move', () => placesVisited(bots) > 8);
  await cause(stock, 'map oa_dm1', bots, /Bot1\^7 entered the game/);
  assert.equal((await bots.finish()).errors, 0);
}

async function failures(t) {
  const match = await own(t, startMatch(['--mirrors', '2']));
  const [doomed, safe] = match.mirrors;
  const survivor = await own(t, startBots(safe.udp, [...watchOne, '--set', 'name=Safe']));
  const sameGuid = ['--count', '1', '--set', `cl_guid=${'a'.repeat(32)}`];
  await own(t, startBots(doomed.udp, [...sameGuid, '--set', 'name=Doomed']));
  process.kill(doomed.pid, 'SIGKILL');
  await match.says(/a mirror ended; starting another/);

  // Its player comes back through a mirror that is new to the match, which is then taken away.
  const added = await own(t, startMirror(match));
  await until('the lost player to lag', async () => !/ (?!999)\d+ "Doomed"/.test(await query(safe.udp, 'getstatus')));
  const returned = await own(t, startBots(added.udp, [...sameGuid, '--set', 'name=Back']));
  await until('the lost player to go', async () => `${(await names(safe.udp)).sort()}` === 'Back,Safe');
  assert.equal(await added.stop(), 0);
  await survivor.says(/Back\^7 (disconnected|timed out)/);
  await returned.stop();
  const { connected, gamestates, errors } = await survivor.finish();
  assert.deepEqual({ connected, gamestates, errors }, { connected: 1, gamestates: 1, errors: 0 });

  const player = await own(t, startBots(doomed.udp, watchOne));
  await player.says(/Bot1\^7 entered the game/);
  const entries = () => player.errors().match(/Bot1\^7 entered the game/g).length;
  process.kill(match.game_pid, 'SIGKILL');
  await until('the match to begin again', () => entries() === 2);

  // The newcomer's mirror starts after the loss, so it needs the map to be written again.
  process.kill(match.redis_pid, 'SIGKILL');
  await match.says(/Redis ended; starting another/);
  const late = await own(t, until('another mirror', () => startMirror(match)));
  await own(t, startBots(late.udp, ['--count', '1', '--set', 'name=Late']));
  await player.says(/Late\^7 entered the game/);
  assert.equal(entries(), 2);
  assert.equal((await player.finish()).errors, 0);
  match.type('quit');
  assert.equal(await match.ended, 0);
  assert.ok(!existsSync(`/proc/${safe.pid}`));
}

async function sharedSlots(t) {
  const match = await own(t, startMatch(['--set', 'sv_maxclients=4', '--set', 'g_password=open', '--command', 'addbot sarge 1']));
  const [{ udp }] = match.mirrors;
  const enter = (...flags) => own(t, startBots(udp, [...watchOne, '--set', 'password=open', ...flags]));
  for (const flags of [[], ['--spectate']]) {
    const refused = await own(t, startBots(udp, ['--count', '1', ...flags]));
    assert.equal(await refused.ended, 1);
    assert.match(refused.errors(), /Invalid password/);
  }
  await until('Sarge', async () => (await names(udp)).length === 1);
  const delayed = await own(t, startMirror(match, ['--delay', '0.2']));
  const peeker = await own(t, startBots(delayed.udp, [...watchOne, '--set', 'password=open']));
  await peeker.says(/You see the match 0.2 seconds late/);
  await peeker.stop();
  const ann = await enter('--set', 'name=Ann');
  await cause(match, 'addbot grism 1', ann, /Grism\^7 entered/);
  const rename = `userinfo "\\name\\Robert\\password\\open\\cl_guid\\${'b'.repeat(32)}"`;
  const bob = await enter('--set', 'name=Bob', '--command', 'say "one;two"', '--command', rename);
  await ann.says(/chat "Bob.*one two/);
  await ann.says(/Bob\^7 renamed to Robert/);
  assert.deepEqual(await names(udp), ['Sarge', 'Ann', 'Grism', 'Robert']);

  const crowd = await enter('--count', '100', '--blind', '--command', 'score');
  await crowd.says(/^scores 4 /m);
  assert.equal((await crowd.finish()).following, 100);

  await cause(match, 'say mind the lava', ann, /chat "console: mind the lava"/);
  await cause(match, 'status', match, /^ +1 +-?\d+ +\d+ 127\.1\.0\.1 +Ann$/m);
  await cause(match, 'map oa_dm4', ann, /Ann\^7 entered/);
  // The game turns this into a console command of its own, as it does a vote to kick.
  await cause(match, 'clientkick_game 3', bob, /the server said: was kicked/);
  match.type('kick sarge');
  await until('two to be left', async () => `${await names(udp)}` === 'Ann,Grism');
}

function missingMap() {
  const { status, stderr } = throng(['quake', 'run', '--map', 'nowhere', '--udp', '127.0.0.1:0']);
  assert.match(stderr, /no such map; check --map/);
  assert.equal(status, 2);
}

isolated(() => {
  test('the stock client moves, fires, chats and survives a map change', stockClient);
  test('a mirror shows what a stock server does, and the bots play on both', sameAsStock);
  test('mirrors come and go, and the match outlives its game server and its log', failures);
  test("the server's bots, remote players and spectators share a match", sharedSlots);
  test('a map that is not there is reported', missingMap);
});
