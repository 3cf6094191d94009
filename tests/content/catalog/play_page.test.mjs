// The Play page in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../../support/program.mjs';
import { PHONE, drag, middleOf, open, shows } from './browser.mjs';
import { CARD_ONE, FOURTEEN_BALLS, ONE_MOVE, TWO_MOVES, call, design, serve } from './service.mjs';

/** A server with three puzzles, of which a newcomer gets One first, and Ada's address there. */
async function threePuzzles(t, flags = []) {
  const server = await serve(t, scratchFolder(), ['--workers', '0', ...flags]);
  const entries = await design(server, { One: CARD_ONE, Short: ONE_MOVE, Middle: TWO_MOVES });
  const { token } = await call(server, 'tokens', { player: 'ada' });
  return { server, entries, asAda: `${server.url}/play#token=${token}` };
}

test('by dragging, by keyboard and on a phone', async (t) => {
  const server = await serve(t, scratchFolder());
  await call(server, 'catalog', { board: CARD_ONE, name: '<b>One</b>' });
  await call(server, 'catalog', { kind: 'fling', board: FOURTEEN_BALLS });
  const page = await open(t, server.url);
  await shows(page, '#title', '<b>One</b>');
  await drag(page, ['e1-e4']);
  await page.click('#hint');
  await shows(page, '#message', 'cannot be solved from here');
  await page.keyboard.press('u');
  await shows(page, '#moves', '0 of 4');
  for (const key of ['ArrowDown', 'Space', 'ArrowUp', 'ArrowLeft', 'ArrowDown', 'ArrowLeft']) await page.keyboard.press(key);
  await shows(page, '#message', 'Solved in 4 moves');
  await shows(page, '#history', 'Level 4');
  assert.ok(Number(await page.textContent('#rating')) > 1500);

  await page.click('text=Fling!');
  await shows(page, '#title', 'Level 13');
  await drag(page, (await call(server, 'catalog?kind=fling')).puzzles[0].solution, 7);
  await shows(page, '#message', 'Score 100%');

  const { token } = await call(server, 'tokens', { player: 'ada' });
  const phone = await open(t, `${server.url}/play#token=${token}`, PHONE);
  await shows(phone, '#moves', '0 of 4');
  const tools = await phone.locator('#tools').boundingBox();
  assert.ok(tools.y + tools.height <= 640 && (await phone.evaluate(() => document.body.scrollWidth)) <= 360);
  for (const cell of ['e5', 'e2', 'd2', 'd3', 'c3']) await phone.touchscreen.tap(...(await middleOf(phone, cell)));
  await shows(phone, '#message', 'Solved');
  assert.equal((await call(server, 'history?player=ada')).solved, 1);
});

test('a double tap anywhere on "Next puzzle" costs nothing, either way up', async (t) => {
  for (const viewport of [{ width: 360, height: 640 }, { width: 640, height: 360 }]) {
    const { server, asAda } = await threePuzzles(t);
    const phone = await open(t, asAda, { ...PHONE, viewport });
    await shows(phone, '#title', 'One');
    for (const part of ['#stage', '#tools']) {
      const { x, y, width, height } = await phone.locator(part).boundingBox();
      assert.ok(x + width <= viewport.width && y + height <= viewport.height, `${part} is in sight`);
    }
    for (const share of [0.95, 0.6]) {
      await phone.tap('#give-up');
      await shows(phone, '#message', 'Not solved.');
      assert.doesNotMatch(await phone.textContent('#message'), /easier/);
      const { x, y, width, height } = await phone.locator('#proceed').boundingBox();
      await phone.touchscreen.tap(x + share * width, y + height / 2);
      await shows(phone, '#give-up:enabled');
      await phone.touchscreen.tap(x + share * width, y + height / 2);
      assert.match(await phone.textContent('#message'), /Stop the red pin|nothing new/);
    }
    const { attempts } = await call(server, 'history?player=ada');
    assert.deepEqual(attempts.map(({ outcome, hints }) => [outcome, hints]), [['open', undefined], ['given_up', 0], ['given_up', 0]]);
  }
});

test('a token that is refused, or is another player, never costs the stored one', async (t) => {
  const { server, entries, asAda } = await threePuzzles(t);
  const page = await open(t, server.url);
  await shows(page, '#title', 'One');
  await drag(page, entries[0].solution);
  await shows(page, '#solved', '1');
  for (const token of ['p1.00.1.YQ==', '“curly”']) {
    await page.goto(`${server.url}/play#token=${token}`);
    await shows(page, '#message', 'not valid, or has expired');
    await page.click('text=Go on as before');
    await shows(page, '#solved', '1');
  }
  await page.goto(asAda);
  await shows(page, '#solved', '0');
  await page.evaluate(() => localStorage.setItem('throng-puzzle-token', 'expired'));
  await page.reload();
  await shows(page, '#message', 'no longer accepted');
  await page.click('text=Go on as before');
  await shows(page, '#solved', '1');
});

test('another tab, a proxy and a hung request all leave a way on', async (t) => {
  const { server, entries, asAda } = await threePuzzles(t);
  /* So that the test need not sit out the page's patience. */
  const hurry = () => {
    const timeout = AbortSignal.timeout.bind(AbortSignal);
    AbortSignal.timeout = (ms) => timeout(window.isHurried ? 300 : ms);
  };
  const page = await open(t, asAda, {}, (opened) => opened.addInitScript(hurry));
  await shows(page, '#title', 'One');
  await page.route('**/attempts/*', (route) => route.fulfill({ status: 502, contentType: 'text/html', body: '<h1>Bad Gateway</h1>' }));
  await drag(page, entries[0].solution);
  await shows(page, '#message', 'cannot be reached (502)');
  await page.route('**/attempts/*', () => {});
  await page.evaluate(() => (window.isHurried = true));
  await page.click('text=Try again');
  await shows(page, '#message', 'does not answer');
  await page.evaluate(() => (window.isHurried = false));
  await page.unroute('**/attempts/*');
  await page.route('**/history*', (route) => route.abort());
  await page.click('text=Try again');
  await shows(page, '#message', 'Solved in 4 moves');
  await shows(page, '#stale');
  await page.unroute('**/history*');

  for (const control of ['#hint', '#give-up']) {
    await page.click('text=Next puzzle');
    await shows(page, '#give-up:enabled');
    await call(server, `attempts/${(await call(server, 'next', { player: 'ada' })).attempt}`, { moves: [] });
    await page.click(control);
    await shows(page, '#message', 'ended in another tab');
  }
});

test('a phone shows what a hint costs, and the hint stays until a move', async (t) => {
  const { asAda } = await threePuzzles(t);
  const phone = await open(t, asAda, PHONE);
  await shows(phone, '#hint-cost', 'costs 8% of score');
  for (const cost of ['8%', '17%', '25%']) {
    await phone.tap('#hint');
    await shows(phone, '#message', `Hints have cost ${cost}`);
  }
  const marks = () => phone.locator('#stage :is(.hinted, .arrow)').count();
  for (const cell of ['a1', 'c2', 'e5']) {
    await phone.touchscreen.tap(...(await middleOf(phone, cell)));
    assert.equal(await marks(), 2);
  }
  await phone.touchscreen.tap(...(await middleOf(phone, 'e2')));
  await shows(phone, '#moves', '1 of 4');
  assert.equal(await marks(), 0);
});

test('a pack is played in order, and the puzzle of the day once', async (t) => {
  const { server, entries: [one, short, middle], asAda } = await threePuzzles(t);
  await call(server, 'packs', { name: '<u>Steps</u>', puzzles: [short.id, middle.id] });
  await call(server, 'daily', { id: one.id });
  const page = await open(t, asAda);
  await page.click('text=<u>Steps</u>');
  await shows(page, '#title', '<u>Steps</u> 1/2: Short');
  await page.click('#give-up');
  await page.click('text=Try it again');
  await shows(page, '#message', 'not rated');
  await drag(page, short.solution);
  await page.click('text=Next puzzle');
  await shows(page, '#title', '2/2: Middle');
  await drag(page, middle.solution);
  await page.click('text=Next puzzle');
  await shows(page, '#message', 'the whole pack');
  await shows(page, '#series', '2 of 2 solved');

  await page.click('text=Puzzle of the day');
  await shows(page, '#title', 'Today: One');
  await drag(page, one.solution);
  await shows(page, '#message', 'Solved');
  await page.reload();
  await shows(page, '#message', "solved today's puzzle");
});

test('anyone can play a link, even where there are no guests', async (t) => {
  const { server, entries: [, , middle] } = await threePuzzles(t, ['--guests', 'no']);
  const page = await open(t, `${server.url}/puzzles/play?id=${middle.id}`, PHONE);
  await shows(page, '#title', 'Middle');
  await drag(page, middle.solution);
  await shows(page, '#message', 'Solved in 2 moves');
  await call(server, `catalog/${middle.id}`, { retired: true });
  await page.reload();
  await shows(page, '#message', 'has been retired');
});
