import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { program } from '../support/program.mjs';
import { metric, start, startWorld, until } from '../support/server.mjs';

const CROWD = 400;
// The crowd takes over 20 MB. Under 10 MB stay, such as its accounts and the store's cache.
const MOST_KEPT_KB = 15000;

test('a world gives back the memory of a crowd that has left', async (t) => {
  const world = await startWorld(['--set', 'grace_seconds=1']);
  t.after(() => world.stop('SIGKILL'));
  const kilobytes = () => Number(readFileSync(`/proc/${world.child.pid}/status`, 'utf8').match(/RssAnon:\s*(\d+)/)[1]);
  const alone = kilobytes();

  const bots = start(program, ['bots', world.url, '--count', `${CROWD}`, '--for', '0']);
  t.after(() => bots.stop('SIGKILL'));
  await until('the crowd', async () => (await metric(world, 'throng_players')) === CROWD);
  const saves = await metric(world, 'throng_saves_total');
  await until('it to be saved', async () => (await metric(world, 'throng_saves_total')) > saves + 1);
  await until('it to take memory', () => kilobytes() > alone + MOST_KEPT_KB);
  await bots.stop();
  await until('that to be given back', () => kilobytes() < alone + MOST_KEPT_KB);
});
