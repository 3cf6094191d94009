// How a designer's puzzles reach players: by the deal, a link, a pack, the day, and a world's shrine.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../../support/program.mjs';
import { CARD_ONE, ONE_MOVE, TWO_MOVES, call, checkSeries, design, serve, stocked } from './service.mjs';

const CROWDED = 'E...A/..B../.C.../...D./....X';
const giveUp = (server, { attempt }) => call(server, `attempts/${attempt}/give-up`, {});

test('designed puzzles among generated ones', async (t) => {
  const server = await serve(t, stocked('lunar --pins 6 --length 1..9 --count 900').data);
  const [card, twin, easy] = await design(server, { 'Crème Brûlée': CARD_ONE, 'Søren ŁÓDŹ Σοφία': CROWDED, Easy: ONE_MOVE });

  await t.test('come first, once, to everyone whom they fit', async () => {
    for (const player of ['ada', 'bo', 'cy']) {
      const dealt = [];
      for (let turn = 0; turn < 3; turn++) {
        const offer = await call(server, 'next', { player, level: turn ? 4 : undefined });
        dealt.push(offer.id);
        await call(server, `attempts/${offer.attempt}`, { moves: player === 'cy' || turn === 2 ? [] : card.solution });
      }
      assert.deepEqual(dealt.slice(0, 2).sort(), [card.id, twin.id].sort());
      assert.ok(![card.id, twin.id, easy.id].includes(dealt[2]));
    }
  });

  await t.test('are listed apart, and found whatever the case and accents', async () => {
    const names = async (query) => (await call(server, `catalog?${new URLSearchParams(query)}`)).puzzles.map(({ name }) => name);
    const { puzzles } = await call(server, 'catalog?designed=1');
    assert.deepEqual(puzzles.map(({ served, ended, solved }) => [served, ended, solved]), [[0, 0, 0], [3, 3, 2], [3, 3, 2]]);
    assert.deepEqual(new Set(await names({ designed: 0, limit: 1000 })), new Set(['']));
    for (const text of ['CREME BRU', 'CRÈME', 'cre\u0300me']) assert.deepEqual(await names({ text }), [card.name]);
    for (const text of ['soren lodz', 'ΣΟΦΙΑ']) assert.deepEqual(await names({ text }), [twin.name]);
    assert.deepEqual(await names({ text: '日本' }), []);
  });

  await t.test('a link is played beside the open attempt, and is rated once', async () => {
    const dealt = await call(server, 'next', { player: 'di', level: 7 });
    const linked = await call(server, 'next', { player: 'di', id: easy.id });
    assert.deepEqual([linked.name, linked.rated], ['Easy', true]);
    assert.ok((await giveUp(server, linked)).rating_change < 0);
    assert.equal((await giveUp(server, await call(server, 'next', { player: 'di', id: easy.id }))).rating_change, 0);
    assert.deepEqual(await call(server, 'next', { player: 'di' }), dealt);
    assert.equal((await call(server, 'next', { player: 'di', id: dealt.id })).attempt, dealt.attempt);
    const shared = await call(server, `shared/${easy.id}`, null, '');
    assert.deepEqual(shared, { kind: 'lunar', id: easy.id, board: easy.board, name: 'Easy', level: 1, caps: {}, status: 200 });
  });

  await t.test('keep their name when saved again, until they are renamed', async () => {
    const again = await call(server, 'catalog', { board: CARD_ONE, name: 'Left over' });
    assert.deepEqual([again.added, again.puzzle.name], [false, card.name]);
    assert.equal((await call(server, `catalog/${card.id}`, { name: 'One' })).name, 'One');
  });

  await t.test('a generated one that is named later is not new to those who had it', async () => {
    const had = await call(server, 'next', { player: 'ed', level: 6 });
    await giveUp(server, had);
    await giveUp(server, await call(server, 'next', { player: 'flo', id: had.id }));
    await call(server, `catalog/${had.id}`, { name: 'Found' });
    assert.notEqual((await call(server, 'next', { player: 'ed', level: 6 })).id, had.id);
    assert.equal((await call(server, 'next', { player: 'flo', id: had.id })).rated, false);
    assert.equal((await call(server, 'next', { player: 'gus', level: 6 })).id, had.id);
  });

  await t.test('packs whose names differ by a mark that is no accent are two packs', async () => {
    const names = ['ハート', 'ハード', 'कुल', 'कूल'];
    for (const name of names) await call(server, 'packs', { name, puzzles: [card.id] });
    assert.deepEqual((await call(server, 'packs')).packs.map(({ name }) => name).sort(), names.sort());
  });

  await t.test('bad requests are told why', async () => {
    const cases = [
      ['next', { player: 'a', id: 'lunar-X4-5-5-5-5' }, 404, /no such puzzle/],
      ['next', { player: 'a', pack: 'none' }, 404, /no pack called 'none'/],
      ['next', { player: 'a', id: card.id, daily: true }, 400, /only one of/],
      ['next', { player: 'a', daily: 'yes' }, 400, /true or false/],
      ['packs', { name: 'P', puzzles: [card.id, card.id] }, 400, /twice/],
      ['packs', { name: 'P', puzzles: Array(501).fill(card.id) }, 400, /up to 500/],
      ['packs', { puzzles: [] }, 400, /needs a name/],
      ['daily', { id: card.id, day: '31/01/2099' }, 400, /2027-01-31/],
      ['daily', { id: card.id, day: '2001-01-01' }, 400, /is past/],
    ];
    for (const [path, body, status, cause] of cases) {
      const answer = await call(server, path, body);
      assert.equal(answer.status, status, answer.error);
      assert.match(answer.error, cause);
    }
  });
});

test('a retired puzzle is not dealt, and can be restored', async (t) => {
  const server = await serve(t, scratchFolder());
  const [card, easy] = await design(server, { One: CARD_ONE, Easy: ONE_MOVE });
  await call(server, `catalog/${card.id}`, { retired: true });
  const offer = await call(server, 'next', { player: 'ada', level: 4 });
  assert.deepEqual([offer.id, offer.exhausted], [easy.id, true]);
  await giveUp(server, offer);
  assert.equal((await call(server, 'next', { player: 'ada' })).status, 409);
  assert.equal((await call(server, 'next', { player: 'ada', id: card.id })).status, 410);
  await call(server, `catalog/${card.id}`, { retired: false });
  assert.equal((await call(server, 'next', { player: 'ada' })).id, card.id);
});

test('packs and the puzzle of the day', async (t) => checkSeries([await serve(t, scratchFolder())]));

test("a world's requests reach both, and nothing that was solved comes again", async (t) => {
  const server = await serve(t, scratchFolder());
  const [easy, middle] = await design(server, { Easy: ONE_MOVE, Middle: TWO_MOVES });
  await call(server, 'packs', { name: 'Trials', puzzles: [middle.id, easy.id] });
  await call(server, 'daily', { id: easy.id });
  const send = (type, fields) => call(server, 'game', { account: 'ada', type, fields });
  const unset = { kind: 'lunar', level: 0, pack: '', daily: false };
  for (const [wish, entries] of [[{ pack: 'Trials' }, [middle, easy]], [{ daily: true }, [easy]]]) {
    for (const { board, solution } of entries) {
      const { fields } = await send('puzzle_wanted', { ...unset, ...wish });
      assert.equal(fields.board, board);
      assert.equal((await send('puzzle_answered', { attempt: fields.attempt, moves: solution.join(' ') })).fields.solved, true);
    }
    assert.equal((await send('puzzle_wanted', { ...unset, ...wish })).status, 409);
  }
  assert.equal((await send('puzzle_wanted', { ...unset, pack: 'None' })).status, 422);
});

test('an analysis heeds caps, and equals the plain one where they do not bind', async (t) => {
  const server = await serve(t, scratchFolder());
  const fling = { kind: 'fling', board: '.o...../...o..o/.o...../......./...o.../......./......./.......', caps: 'b1=9' };
  for (const draft of [{ board: CARD_ONE, caps: 'e5=99' }, fling]) {
    const { within_caps: capped, ...plain } = await call(server, 'analyse/edits', draft);
    for (const key of ['length', 'alternatives', 'unique', 'choices', 'first_moves', 'edits']) assert.deepEqual(capped[key], plain[key], key);
  }
  const { within_caps: capped, length } = await call(server, 'analyse/edits', { board: CARD_ONE, caps: 'e5=3' });
  assert.deepEqual([length, capped.solvable, capped.winning_choices], [4, false, 0]);
  const mend = capped.edits.find(({ solvable }) => solvable);
  const cells = [...CARD_ONE];
  cells[(mend.cell[1] - 1) * 6 + mend.cell.charCodeAt(0) - 97] = mend.change === 'add' ? 'o' : '.';
  assert.equal((await call(server, 'catalog', { board: cells.join(''), caps: 'e5=3' })).puzzle.level, mend.length);
});
