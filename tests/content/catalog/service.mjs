// A puzzle service of the test's own, and what its tests share.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { start, withUrl } from '../../support/server.mjs';

export const KEY = 'test-key';
export const CARD_ONE = '....A/..B../.C.../...D./....X';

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
