import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startPostgres } from '../../tests/support/postgres.mjs';
import { admin, startWorld, until } from '../../tests/support/server.mjs';

const SECONDS = 30;
const KINDS = ['change', 'rank', 'page'];

/** Without the pages of files, which SQLite's index of its log is. */
function megabytes(pid) {
  return Math.round(readFileSync(`/proc/${pid}/status`, 'utf8').match(/RssAnon:\s+(\d+)/)[1] / 1024);
}

function summarise(counts) {
  const total = counts.reduce((sum, count) => sum + count);
  const quantile = (share) => {
    let sum = 0;
    return counts.findIndex((count) => (sum += count) >= share * total);
  };
  return { a_second: Math.round(total / SECONDS), median: quantile(0.5), p99: quantile(0.99), worst: quantile(1) };
}

async function measure(engine, rows) {
  const database = engine === 'postgres' ? await startPostgres() : undefined;
  const world = await startWorld(['build/worlds/ladder', '--set', `rows=${rows}`, ...(database ? ['--store', database.url] : [])]);
  const read = async () => (await admin(world, 'entities?type=meter')).entities[0]?.fields;
  const began = performance.now();
  await until('the rows', async () => (await read())?.filled >= rows, 600);
  await admin(world, 'save', {});
  const filling_s = Math.round((performance.now() - began) / 1000);
  await admin(world, 'events', { id: 'go', entity: (await admin(world, 'entities?type=meter')).entities[0].id, type: 'go' });
  await sleep(6000);
  const before = await read();
  await sleep(SECONDS * 1000);
  const after = await read();
  const { nodes, saving } = await admin(world, 'status');
  const memory = { director_mb: megabytes(world.child.pid), node_mb: Math.max(...nodes.map(({ pid }) => megabytes(pid))) };
  await world.stop();
  await database?.stop();

  console.log(engine, rows, 'rows:', { filling_s, save_ms: saving.took_ms, refused: after.refused - before.refused, ...memory });
  const ticks = (kind) => summarise(after[kind].map((count, index) => count - before[kind][index]));
  console.table(Object.fromEntries(KINDS.map((kind) => [kind, ticks(kind)])));
}

const [engine, rows] = process.argv.slice(2);
for (const each of engine ? [engine] : ['sqlite', 'postgres'])
  for (const count of rows ? [Number(rows)] : [100_000, 1_000_000]) await measure(each, count);
