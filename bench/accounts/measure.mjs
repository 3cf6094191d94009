// Fills a store with accounts by SQL, and times GET /v1/admin/accounts?search= beside a plain scan.
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { startPostgres } from '../../tests/support/postgres.mjs';
import { program, scratchFolder } from '../../tests/support/program.mjs';
import { admin, start, until, withUrl } from '../../tests/support/server.mjs';

const ACCOUNTS = Number(process.env.ACCOUNTS ?? 1_000_000);
const SYLLABLES = 'anarbebodadielenfagohailinjokalalimamonanoorpiraresasotatouruvwy';

/** Names have three to five of those 32 syllables, so short parts are shared by very many. */
function fillSql(bytesOf) {
  const syllable = (place) => `substr('${SYLLABLES}', CAST(n * 2654435761 / ${32 ** place} % 32 * 2 + 1 AS INTEGER), 2)`;
  const name = `substr(${[0, 1, 2, 3, 4].map(syllable).join(' || ')}, 1, CAST(6 + n % 3 * 2 AS INTEGER))`;
  const places = Array.from({ length: 10 }, (_, index) => `SELECT ${index + 1} AS place`).join(' UNION ALL ');
  return `
    INSERT INTO world_characters (world, account, number, name, folded, indexed, is_stale, made_at, played_at)
      WITH RECURSIVE numbers (n) AS (SELECT CAST(1 AS BIGINT) UNION ALL SELECT n + 1 FROM numbers WHERE n < ${ACCOUNTS})
      SELECT 'inn', 'user-' || n, 1, name, ${bytesOf('name')}, ${bytesOf('name')}, 0, 1, 1 FROM (SELECT n, ${name} AS name FROM numbers) AS named;
    INSERT INTO world_accounts (world, account, made_at, seen_at, kind, characters) SELECT world, account, 1, 1, 2, 1 FROM world_characters;
    INSERT INTO world_name_parts SELECT world, substr(folded, place) AS part, id FROM world_characters, (${places}) AS places
      WHERE place <= length(folded) ORDER BY part, id;`;
}

const ENGINES = {
  async sqlite(data) {
    const script = 'import sqlite3, sys; sqlite3.connect(sys.argv[1]).executescript(sys.argv[2])';
    const run = (sql) => execFileSync('python3', ['-c', script, join(data, 'world.db'), `PRAGMA cache_size = -500000; ${sql}`]);
    return { flags: [], run, bytesOf: (text) => `CAST(${text} AS BLOB)`, stop() {} };
  },
  async postgres() {
    const { url, run, stop } = await startPostgres();
    return { flags: ['--store', url], run, bytesOf: (text) => `convert_to(${text}, 'UTF8')`, stop };
  },
};

async function milliseconds(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const syllables = (count) => Array.from({ length: count }, () => SYLLABLES.substr(2 * below(32), 2)).join('');
const SEARCHES = {
  'one letter': () => syllables(1)[0],
  'four letters': () => syllables(2),
  'eight letters': () => syllables(4),
  'no such name': () => `${syllables(3)}x`,
  'an id': () => `user-${1 + below(ACCOUNTS)}`,
};

async function measure(name) {
  const data = scratchFolder();
  const engine = await ENGINES[name](data);
  const args = ['run', 'inn', '--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', data, ...engine.flags];
  execFileSync(program, [...args, '--for', '1'], { stdio: 'ignore' });
  engine.run(fillSql(engine.bytesOf));
  const world = { ...(await withUrl(start(program, args))), data };
  await until('the store', () => admin(world, 'keys'));
  const rows = {};
  for (const [kind, make] of Object.entries(SEARCHES)) {
    const times = [];
    let found = 0;
    for (let turn = 0; turn < 100; turn++)
      times.push(await milliseconds(async () => (found += (await admin(world, `accounts?search=${make()}`)).accounts.length)));
    times.sort((a, b) => a - b);
    rows[kind] = { found: found / 100, median_ms: Math.round(times[50]), slowest_ms: Math.round(times[99]) };
  }
  await world.stop();
  const scan = "SELECT count(*) FROM world_characters WHERE name LIKE '%danox%'";
  const scanMs = (await milliseconds(() => engine.run(scan))) - (await milliseconds(() => engine.run('SELECT 1')));
  console.log(`${name}, ${ACCOUNTS} accounts. A scan with LIKE takes ${Math.round(scanMs)} ms.`);
  console.table(rows);
  await engine.stop();
}

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(ENGINES)) await measure(name);
