// The Play and Design pages in Chromium.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchBrowser } from '../../support/browser.mjs';
import { scratchFolder } from '../../support/program.mjs';
import { CARD_ONE, KEY, call, serve } from './service.mjs';

const FOURTEEN_BALLS = '.....o./....o.o/......o/.....o./.o.o..o/....o.o/.oo..../..o.o..';

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

async function open(t, url, options = {}) {
  const page = await (await browser.newContext(options)).newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));
  t.after(() => assert.deepEqual(faults, []));
  await page.goto(url);
  return page;
}

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

async function middleOf(page, cell, columns = 5) {
  const index = (cell[1] - 1) * columns + cell.charCodeAt(0) - 97;
  const { x, y, width, height } = await page.evaluate(
    (index) => document.querySelectorAll('#stage .cell')[index].getBoundingClientRect().toJSON(),
    index,
  );
  return [x + width / 2, y + height / 2];
}

async function drag(page, move, columns) {
  const [from, to] = move.split('-');
  await page.mouse.move(...(await middleOf(page, from, columns)));
  await page.mouse.down();
  await page.mouse.move(...(await middleOf(page, to, columns)), { steps: 2 });
  await page.mouse.up();
}

test('Play: by dragging, by keyboard and on a phone', async (t) => {
  const server = await serve(t, scratchFolder());
  await call(server, 'catalog', { board: CARD_ONE, name: '<b>One</b>' });
  await call(server, 'catalog', { kind: 'fling', board: FOURTEEN_BALLS });
  const page = await open(t, server.url);
  await shows(page, '#title', '<b>One</b>');
  await drag(page, 'e1-e4');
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
  for (const move of (await call(server, 'catalog?kind=fling')).puzzles[0].solution) await drag(page, move, 7);
  await shows(page, '#message', 'Score 100%');

  const { token } = await call(server, 'tokens', { player: 'ada' });
  const phone = await open(t, `${server.url}/play#token=${token}`, { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  await shows(phone, '#moves', '0 of 4');
  const tools = await phone.locator('#tools').boundingBox();
  assert.ok(tools.y + tools.height <= 640 && (await phone.evaluate(() => document.body.scrollWidth)) <= 360);
  for (const cell of ['e5', 'e2', 'd2', 'd3', 'c3']) await phone.touchscreen.tap(...(await middleOf(phone, cell)));
  await shows(phone, '#message', 'Solved');
  assert.equal((await call(server, 'history?player=ada')).solved, 1);
});

test('Design: edit, step, save, search and share', async (t) => {
  const server = await serve(t, scratchFolder());
  const page = await open(t, `${server.url}/design`);
  await page.fill('#key', KEY);
  await page.keyboard.press('Enter');
  await shows(page, '#verdict', 'Solvable in 4 moves');
  await shows(page, '#stage .breaks');
  assert.deepEqual([await page.locator('#stage .arrow').count(), await page.locator('#stage .breaks').count()], [1, 7]);
  await page.click('#forward');
  await shows(page, '#stage [data-cell=e2]');
  await page.click('#back');

  await page.mouse.click(...(await middleOf(page, 'e1')));
  await shows(page, '#verdict', 'Not solvable');
  await shows(page, '#stage .mends');
  await page.mouse.click(...(await middleOf(page, 'e1')));
  await page.mouse.click(...(await middleOf(page, 'e2')));
  await shows(page, '#verdict', 'Solvable in 2 moves');
  await page.fill('#name', '<i>Mine</i>');
  await page.click('#save');
  await shows(page, '#saved', 'Saved at level 2');
  await page.fill('[name=text]', 'nothing');
  await shows(page, '#found', 'No puzzle matches');
  await page.fill('[name=text]', 'mine');
  await shows(page, '.card', '<i>Mine</i>');

  assert.ok(!page.url().includes(KEY));
  const colleague = await open(t, `${page.url()}&key=${KEY}`);
  await shows(colleague, '#detail', 'In the catalog at level 2');
  await colleague.goto(`${server.url}/design#kind=fling&board=${FOURTEEN_BALLS}`);
  await shows(colleague, '#verdict', 'Solvable in 13 moves');
  await shows(colleague, '#metrics', '57,750');
});
