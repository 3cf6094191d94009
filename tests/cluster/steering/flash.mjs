// A flash crowd of ten times the bots, which a cluster must grow for and shrink after.
import assert from 'node:assert/strict';
import { program } from '../../support/program.mjs';
import { admin, start, until } from '../../support/server.mjs';

export const limits = 'players_per_mirror: 40, players_per_shard: 60, calm_seconds: 3';

export function census(world, holds) {
  let found;
  const count = async () => {
    const { servers, shards } = await admin(world, 'steering');
    found = {
      players: servers.reduce((sum, each) => sum + (each.players ?? 0), 0),
      zones: shards.filter(({ role }) => role === 'zone').length,
      hosted: servers.filter(({ hoster }) => hoster),
    };
    return holds(found) && found;
  };
  return until(`${holds}`, count, 120).catch(({ message }) => assert.fail(`${message}: ${JSON.stringify(found)}\n${world.errors()}`));
}

/** Gives a function that stops them, and checks that none was cut off. */
export function sendBots(t, { url }, count) {
  const bots = start(program, ['bots', url, '--count', `${count}`, '--for', '0', '--json']);
  t.after(() => bots.stop('SIGKILL'));
  return async () => {
    await bots.stop();
    const { connected, reconnects, avatars_lost } = JSON.parse(bots.output());
    assert.deepEqual({ connected, reconnects, avatars_lost }, { connected: count, reconnects: 0, avatars_lost: 0 });
  };
}

export function hasGrown({ players, zones, hosted }) {
  const isSettled = hosted.every(({ state }) => state === 'serving');
  const serving = (role) => hosted.filter((each) => each.role === role).length;
  return isSettled && players === 100 && zones >= 2 && serving('mirror') >= 2 && serving('node') >= 1;
}
