// A hero solves a shrine's puzzle in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { CARD_ONE, TWO_MOVES } from '../../content/catalog/service.mjs';
import { launchBrowser } from '../../support/browser.mjs';
import { throngJson } from '../../support/program.mjs';
import { admin, askAdmin, startWorld, until } from '../../support/server.mjs';

const SHRINE = { x: 250, y: 250 };

/** Through the open middle of the town, and round the fountain on either side. */
async function walkToShrine(page) {
  for (const goal of [{ x: 246, y: 246 }, SHRINE]) {
    await page.waitForFunction(({ x, y }) => {
      const at = window.realm.get('hero', window.realm.avatar).fields.position;
      const way = Math.hypot(x - at.x, y - at.y);
      const speed = way < 2 ? 0 : Math.min(1, way / 6) / way;
      window.realm.send('steer', { x: (x - at.x) * speed, y: (y - at.y) * speed, aim: 0, firing: false });
      return speed === 0;
    }, goal, { polling: 100, timeout: 120000 });
  }
}

test('a shrine rewards a solution once, however often it is sent', async (t) => {
  const [server, browser] = await Promise.all([startWorld(), launchBrowser()]);
  t.after(() => Promise.all([browser.close(), server.stop()]));
  const page = await browser.newPage({ viewport: { width: 1024, height: 600 } });
  await page.goto(`${server.url}/?name=Ada&pack=Trials`);
  await page.locator('#own-name', { hasText: 'Ada' }).waitFor();
  const hero = async () => (await admin(server, 'entities?type=hero')).entities[0].fields;
  const gems = async () => (await hero()).bag.find(({ kind }) => kind === 'gem')?.count ?? 0;
  const hears = (hasText) => page.locator('#messages', { hasText }).waitFor();
  const answer = ({ attempt }, moves) =>
    page.evaluate(([attempt, moves]) => window.realm.send('answer_riddle', { attempt: BigInt(attempt), moves }), [attempt, moves]);
  const pray = async (button = '#pray') => {
    await until('no puzzle', async () => (await hero()).riddle.attempt === '0');
    await page.click(button);
    return until('a puzzle', async () => (await hero()).riddle.board && (await hero()).riddle);
  };
  await walkToShrine(page);

  const riddle = await pray();
  await answer(riddle, 'a1-a1');
  await hears('The shrine is silent');
  assert.deepEqual(await pray(), riddle);
  const { solution } = throngJson(['puzzle', 'solve', 'lunar', riddle.board]);
  for (const cell of solution.join('-').split('-')) await page.click(`#riddle [aria-label=${cell}]`);
  await answer(riddle, solution.join(' '));
  await hears('gives you a gem');
  await answer(riddle, solution.join(' '));

  assert.notEqual((await pray()).board, riddle.board);
  await page.click('#leave-riddle');
  await hears('falls dark');
  assert.equal(await gems(), 1);

  const design = (path, body) => askAdmin(server, `puzzles/${path}`, body);
  const [{ puzzle: first }, { puzzle: second }] = [await design('catalog', { board: CARD_ONE }), await design('catalog', { board: TWO_MOVES })];
  await design('packs', { name: 'Trials', puzzles: [first.id] });
  await design('daily', { id: second.id });
  for (const [button, puzzle, count] of [['#pray-pack', first, 2], ['#pray-daily', second, 3]]) {
    const asked = await pray(button);
    assert.equal(asked.board, puzzle.board);
    await answer(asked, puzzle.solution.join(' '));
    await until('a gem', async () => (await gems()) === count);
  }
});
