// A puzzle service of the test's own, and what its tests share.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { start, withUrl } from '../../support/server.mjs';

export const KEY = 'test-key';
export const CARD_ONE = '....A/..B../.C.../...D./....X';
export const ONE_MOVE = '...../..A../...../...../..X..';
export const TWO_MOVES = '...../..A../...../...../.B..X';
export const FOURTEEN_BALLS = '.....o./....o.o/......o/.....o./.o.o..o/....o.o/.oo..../..o.o..';

/** Asks a route under /v1/puzzles/. With a body it is a POST. Adds `status` to the answer. */
export async function call({ url }, path, body, key = KEY) {
  const response = await fetch(`${url}/v1/puzzles/${path}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${key}` },
    body: typeof body === 'string' ? body : body && JSON.stringify(body),
  });
  return { ...(await response.json()), status: response.status };
}

/** Gives what `start` does, `url` and `data`. It stops when the test ends, and must stop cleanly. */
export async function serve(t, data, flags = ['--workers', '0']) {
  const args = ['puzzle', 'serve', '--http', '127.0.0.1:0', '--data', data, ...flags];
  const server = await withUrl(start(program, args, { env: { ...process.env, THRONG_ADMIN_KEY: KEY } }));
  t.after(async () => server.child.killed || assert.equal(await server.stop(), 0, server.errors()));
  return { ...server, data };
}

export function fileOf(text, name = 'puzzles.txt') {
  const path = join(scratchFolder(), name);
  writeFileSync(path, text);
  return path;
}

/** A new catalog with generated puzzles. Gives `data`, and each puzzle's solution by its id. */
export function stocked(wishes, flags = []) {
  const lines = throng(['puzzle', 'generate', ...wishes.split(' '), '--format', 'jsonl']).stdout;
  const data = scratchFolder();
  throngJson(['puzzle', 'import', fileOf(lines), '--data', data, ...flags]);
  const puzzles = lines.trim().split('\n').map((line) => JSON.parse(line));
  return { data, solutions: new Map(puzzles.map(({ id, solution }) => [id, solution])) };
}

export function exported(data, ...flags) {
  const { stdout } = throng(['puzzle', 'export', '--data', data, '--format', 'jsonl', ...flags]);
  return stdout.split('\n').filter(Boolean).map((line) => JSON.parse(line));
}

/** Many players at once, each over all the servers in turn. Gives every offer and result. */
export async function crowd(servers, solutions, players, rounds) {
  const play = async (_, number) => {
    const pairs = [];
    for (let round = 0; round < rounds; round++) {
      const [first, second] = [0, 1].map((turn) => servers[(number + round + turn) % servers.length]);
      const wish = { player: `player-${number}` };
      const [offer, again] = await Promise.all([call(first, 'next', wish), call(second, 'next', wish)]);
      assert.equal(offer.status, 200, offer.error);
      assert.deepEqual(again, offer);
      const answer = { moves: solutions.get(offer.id) };
      const results = await Promise.all([first, second].map((to) => call(to, `attempts/${offer.attempt}`, answer)));
      assert.deepEqual(results[0], results[1]);
      assert.equal(results[0].solved, true);
      pairs.push({ ...offer, ...results[0] });
    }
    return pairs;
  };
  return (await Promise.all(Array.from({ length: players }, play))).flat();
}

/** Saves these boards, named by their keys. Gives their entries, with `id` and `solution`. */
export async function design(server, boards) {
  const entries = [];
  for (const [name, board] of Object.entries(boards)) entries.push((await call(server, 'catalog', { name, board })).puzzle);
  return entries;
}

export async function metricsOf({ url }) {
  const response = await fetch(`${url}/metrics`, { headers: { authorization: `Bearer ${KEY}` } });
  assert.equal(response.status, 200);
  return response.text();
}

export async function freshStock(server, kind, level) {
  return Number((await metricsOf(server)).match(`throng_puzzle_fresh_stock\\{kind="${kind}",level="${level}"\\} (\\d+)`)[1]);
}

/** Packs and the puzzle of the day, each request on the next of the servers. */
export async function checkSeries(servers) {
  let turn = 0;
  const ask = (...request) => call(servers[turn++ % servers.length], ...request);
  const entries = await design(servers[0], { Long: CARD_ONE, Short: ONE_MOVE, Middle: TWO_MOVES });
  const [long, short, middle] = entries;
  const solve = ({ attempt, id }) => ask(`attempts/${attempt}`, { moves: entries.find((each) => each.id === id).solution });
  assert.equal((await ask('packs', { name: 'Première', puzzles: [short.id, long.id, middle.id] })).places, 3);
  const wish = { player: 'pia', pack: 'PREMIERE' };
  const first = await ask('next', wish);
  assert.deepEqual([first.id, first.pack, first.place, first.places, first.rated], [short.id, 'Première', 1, 3, true]);
  assert.deepEqual(await ask('next', wish), first);
  await solve(first);
  const failed = await ask(`attempts/${(await ask('next', wish)).attempt}/give-up`, {});
  const again = await ask('next', wish);
  assert.deepEqual([again.id, again.rated], [long.id, false]);
  assert.deepEqual([failed.rating_change < 0, (await solve(again)).rating], [true, failed.rating]);
  await ask(`attempts/${(await ask('next', { ...wish, place: 1 })).attempt}/give-up`, {});
  const { packs } = await ask('packs?player=pia&name=premiere');
  assert.deepEqual(packs[0].puzzles.map(({ name, solved }) => [name, solved]), [['Short', true], ['Long', true], ['Middle', false]]);
  await solve(await ask('next', wish));
  assert.equal((await ask('next', wish)).finished, true);

  const chosen = await ask('next', { player: 'quin', daily: true });
  assert.equal((await ask('next', { player: 'rae', daily: true })).id, chosen.id);
  assert.deepEqual((await ask('daily', { id: middle.id })).days.map(({ day, id }) => [day, id]), [[chosen.day, middle.id]]);
  assert.equal((await solve(await ask('next', { player: 'pia', daily: true }))).solved, true);
  assert.equal((await ask('next', { player: 'pia', daily: true })).finished, true);
  await ask(`catalog/${middle.id}`, { retired: true });
  const replaced = await ask('next', { player: 'quin', daily: true });
  assert.ok(replaced.id && replaced.id !== middle.id);
  assert.equal((await ask('next', { player: 'quin', pack: 'Première' })).places, 2);

  // An edit of the pack as it is listed does not lose the retired one.
  await ask('packs', { name: 'Première', puzzles: [long.id, short.id] });
  await ask(`catalog/${middle.id}`, { retired: false });
  assert.deepEqual((await ask('packs?name=premiere')).packs[0].puzzles.map(({ name }) => name), ['Long', 'Short', 'Middle']);
}
