// The puzzle service's routes.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { test } from 'node:test';
import { scratchFolder } from '../../support/program.mjs';
import { CARD_ONE, call, freshStock, serve, stocked } from './service.mjs';

const SOLUTION = ['e5-e2', 'e2-d2', 'd2-d3', 'd3-c3'];
const DETOUR = { board: '...../..A../...../B.XC./.....', moves: ['c4-b4', 'b4-c4', 'c4-c3'] };

/** The least spelling of a 5x5 solution under the eight symmetries. */
function shapeOf(moves) {
  const cells = moves.join('-').split('-').map((cell) => [cell.charCodeAt(0) - 97, cell[1] - 1]);
  const turn = (way) => cells.map(([x, y]) => [way & 1 ? 4 - x : x, way & 2 ? 4 - y : y][way & 4 ? 'reverse' : 'slice']());
  return [0, 1, 2, 3, 4, 5, 6, 7].map((way) => turn(way).join()).sort()[0];
}

test('one puzzle, played by several', async (t) => {
  const server = await serve(t, scratchFolder());
  const begin = async (player) => `attempts/${(await call(server, 'next', { player })).attempt}`;
  assert.equal((await call(server, 'next', { player: 'early' })).exhausted, true);
  assert.equal((await call(server, 'catalog', { board: CARD_ONE, name: 'Card <1>' })).added, true);

  await t.test('the offer hides the solution, and retries change nothing', async () => {
    const offer = await call(server, 'next', { player: 'ada', kind: 'lunar' });
    assert.deepEqual([offer.board, offer.level, offer.name], [CARD_ONE, 4, 'Card <1>']);
    assert.doesNotMatch(JSON.stringify(offer), /e5|solution/);
    assert.deepEqual(await call(server, 'next', { player: 'ada' }), offer);
    const path = `attempts/${offer.attempt}`;
    const illegal = await call(server, path, { moves: ['e5-e2', 'a1-a2'] });
    assert.deepEqual([illegal.status, illegal.error], [400, "move 2: 'a1-a2' is illegal: no piece can move from a1"]);
    const result = await call(server, path, { moves: ['E5 up', 'e2l', 'd2-down', 'd3-c3'] });
    assert.deepEqual([result.solved, result.score, result.player_level], [true, 1, 5]);
    assert.ok(result.rating > 1500);
    assert.deepEqual(await call(server, path, { moves: SOLUTION }), result);
    assert.equal((await call(server, `${path}/give-up`, {})).status, 409);
    const history = await call(server, 'history?player=ada');
    assert.deepEqual([history.rating, history.attempted, history.attempts[0].moves], [result.rating, 1, SOLUTION]);
  });

  await t.test('stopping short or giving up costs rating, and the puzzle learns from it', async () => {
    const before = (await call(server, 'catalog?text=card')).puzzles[0];
    const short = await call(server, await begin('bo'), { moves: ['e5-e2'] });
    const gone = await call(server, `${await begin('cy')}/give-up`, {});
    for (const { solved, rating, player_level } of [short, gone]) assert.ok(!solved && rating < 1500 && player_level === 1);
    assert.ok((await call(server, 'catalog?text=card')).puzzles[0].rating > before.rating);
  });

  await t.test('hints tell more by grade, from any position, and are paid for once', async () => {
    const path = await begin('di');
    const hint = (moves, grade) => call(server, `${path}/hint`, { moves, grade });
    assert.deepEqual(await hint([]), { grade: 1, solvable: true, length: 4, help: 0.08, status: 200 });
    const piece = await hint(['e5-e2'], 2);
    assert.deepEqual([piece.length, piece.piece, piece.move], [3, 'e2', undefined]);
    const move = await hint(['e5-e2'], 3);
    assert.equal(move.move, 'e2-d2');
    assert.deepEqual(await hint(['e5-e2'], 3), move);
    assert.equal((await hint(['e1-e4'], 3)).solvable, false);
    assert.equal((await call(server, path, { moves: SOLUTION })).score, 0.58);
  });

  await t.test("a token reaches only its player, and no designer's route", async () => {
    const { token } = await call(server, 'tokens', { player: 'eve/é' });
    const own = await call(server, 'next', {}, token);
    assert.equal(own.player, 'eve/é');
    assert.equal((await call(server, `history?player=${encodeURIComponent('eve/é')}`, null, token)).attempted, 1);
    const other = await begin('fay');
    const refused = [['next', { player: 'fay' }], ['history?player=fay'], [other, { moves: [] }], [`${other}/hint`, {}],
      [`${other}/give-up`, {}], ['analyse', { board: CARD_ONE }], ['catalog'], ['settings', { aim: 0.9 }], ['game', {}]];
    for (const [path, body] of refused) assert.equal((await call(server, path, body, token)).status, 403, path);
    const forged = token.replace(/[^.]*$/, btoa('fay'));
    for (const key of ['', 'test-ke', forged]) assert.equal((await call(server, 'next', { player: 'fay' }, key)).status, 401);
    assert.equal((await call(server, 'tokens', { player: 'fay' }, token)).status, 401);
    assert.match((await call(server, 'tokens', {}, '')).player, /^guest-/);
  });

  await t.test('bad requests are told why', async () => {
    const cases = [
      ['next', '{"player": ', 400, /JSON object/],
      ['next', {}, 400, /player must be/],
      ['next', { player: 'x'.repeat(201) }, 400, /1 to 200 bytes/],
      ['next', { player: 'a', kind: 'luner' }, 400, /did you mean 'lunar'/],
      ['next', { player: 'a', level: 0 }, 400, /from 1 to 99/],
      [await begin('gil'), { moves: [1] }, 400, /list of strings/],
      [await begin('gil'), {}, 400, /moves is missing/],
      ['attempts/999', { moves: [] }, 404, /no such attempt/],
      ['attempts/1x', { moves: [] }, 404, /no such attempt/],
      ['next', null, 405, /nothing to GET/],
      ['settings', { aim: 75 }, 400, /0.05 to 0.95/],
      ['catalog', { board: 'X..../...../...../...../.....' }, 400, /no solution/],
    ];
    for (const [path, body, status, cause] of cases) {
      const answer = await call(server, path, body);
      assert.equal(answer.status, status, path);
      assert.match(answer.error, cause);
    }
  });
});

test('a longer solution is accepted and scores less, unless a cap forbids it', async (t) => {
  const server = await serve(t, scratchFolder(), ['--workers', '0', '--guests', 'no']);
  assert.equal((await call(server, 'tokens', {}, '')).status, 401);
  await call(server, 'catalog', { board: DETOUR.board });
  const answer = async (player) => call(server, `attempts/${(await call(server, 'next', { player })).attempt}`, DETOUR);
  const result = await answer('ada');
  assert.deepEqual([result.solved, result.length, result.optimum], [true, DETOUR.moves.length, 1]);
  assert.ok(result.score < 0.6 && result.rating > 1500);
  await call(server, 'settings', { cap: 1 });
  assert.match((await answer('bo')).error, /no moves left/);
});

test('a stock of easy puzzles, across a kill', async (t) => {
  const { data, solutions } = stocked('lunar --pins 5 --length 1..3 --count 90');
  let server = await serve(t, data, ['--workers', '0', '--rule', 'level']);

  const levelTwo = (await call(server, 'stock')).lunar.levels[1].stocked;
  const players = Array.from({ length: levelTwo }, (_, number) => `player-${number}`);
  const offers = await Promise.all(players.map((player) => call(server, 'next', { player, level: 2 })));
  assert.equal(new Set(offers.map(({ id }) => id)).size, levelTwo);
  assert.equal(await freshStock(server, 'lunar', 2), 0);
  assert.equal((await fetch(`${server.url}/metrics`)).status, 401);

  const had = [];
  for (let offer; (offer = await call(server, 'next', { player: 'ada' })).status === 200; ) {
    const answer = [`attempts/${offer.attempt}`, { moves: solutions.get(offer.id) }];
    const result = await call(server, ...answer);
    if (had.push(offer) !== 4) continue;
    await server.stop('SIGKILL');
    server = await serve(t, data);
    assert.equal((await call(server, 'history?player=ada')).rating, result.rating);
    assert.deepEqual(await call(server, ...answer), result);
  }
  assert.deepEqual(had.slice(0, 4).map(({ level, exhausted }) => [level, exhausted]), [[1, false], [2, false], [3, false], [3, true]]);
  assert.match(had[3].notice, /Level 4 is exhausted/);
  const shapes = had.map(({ id }) => shapeOf(solutions.get(id)));
  assert.equal(new Set(shapes).size, had.length);
  const inAnyOrder = (moves) => moves.map((move) => shapeOf([move])).sort().join();
  const met = new Set(had.map(({ id }) => inAnyOrder(solutions.get(id))));
  for (const moves of solutions.values()) assert.ok(met.has(inAnyOrder(moves)), `${moves} was withheld`);

  const first = await call(server, 'history?player=ada&limit=3');
  const rest = await call(server, `history?player=ada&limit=1000&from=${first.older}`);
  assert.deepEqual([...first.attempts, ...rest.attempts].map(({ id }) => id), had.map(({ id }) => id).reverse());
  assert.deepEqual((await call(server, `history?player=player-0&from=${first.older}`)).attempts, []);
});

test('a server that stops leaves the latest play in its tables', async (t) => {
  const { data, solutions } = stocked('lunar --pins 5 --length 1..3 --count 9');
  const server = await serve(t, data);
  for (const player of ['ada', 'bo', 'cy']) {
    const { attempt, id } = await call(server, 'next', { player });
    await call(server, `attempts/${attempt}`, { moves: solutions.get(id) });
  }
  assert.equal(await server.stop(), 0);
  const script = 'import sqlite3, sys; print(*sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchone())';
  const query = 'SELECT (SELECT sum(solved) FROM catalog_players), (SELECT sum(solved) FROM catalog_results)';
  assert.equal(spawnSync('python3', ['-c', script, `${data}/catalog.db`, query], { encoding: 'utf8' }).stdout, '3 3\n');
});
