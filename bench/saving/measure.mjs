import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { scratchFolder, throng } from '../../tests/support/program.mjs';
import { admin, metric, startWorld, until } from '../../tests/support/server.mjs';

/** 100,000 entities, a tenth of which change in each tick, for 30 s. */
async function measureSaving(saveSeconds) {
  const settings = ['--set', 'statues=100000', '--set', `save_seconds=${saveSeconds}`];
  const world = await startWorld(['bank', ...settings]);
  await sleep(5000);
  const names = ['tick_seconds_count', 'late_ticks_total', 'tick_seconds_sum'];
  const read = async () => [
    ...(await Promise.all(names.map((name) => metric(world, `throng_${name}`, 'shard="2"')))),
    (await admin(world, 'status')).saving.saves,
  ];
  const before = await read();
  await sleep(30000);
  const [ticks, late, seconds, saves] = (await read()).map((value, index) => value - before[index]);
  const { entities, bytes, took_ms } = await admin(world, 'save', {});
  await world.stop();
  return { saves, ticks, late, ms_a_tick: +((1000 * seconds) / ticks).toFixed(2), entities, bytes, took_ms };
}

/** From writing the file until the world's entities show what the new code did. */
async function measureWatch() {
  const folder = join(scratchFolder(), 'coins');
  throng(['new', folder]);
  const world = await startWorld([folder, '--watch', '--bots', '10']);
  const file = join(folder, 'server.c');
  const source = readFileSync(file, 'utf8');
  const times = [];
  for (let edit = 1; edit <= 5; edit++) {
    await sleep(1500);
    const began = performance.now();
    writeFileSync(file, source.replace('throng_id coin;', `$& coins_player_set_name(player, "${edit}");`));
    const name = async () => (await admin(world, 'entities?type=player&limit=1')).entities[0].fields.name;
    await until('the edit', async () => (await name()) === `${edit}`);
    times.push(Math.round(performance.now() - began));
  }
  await world.stop();
  return times;
}

console.table({ 'never saved': await measureSaving(3600), 'every second': await measureSaving(1) });
console.log('--watch, ms from saving an edit to seeing it:', ...(await measureWatch()));
