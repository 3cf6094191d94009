// What the tests of the Play and Design pages share.
import assert from 'node:assert/strict';
import { after, before } from 'node:test';
import { launchBrowser } from '../../support/browser.mjs';

export const PHONE = { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true };

let browser;
before(async () => (browser = await launchBrowser()));
after(() => browser.close());

/** In a browser that has never been here. `prepare` gets the page before it loads. */
export async function open(t, url, options = {}, prepare = () => {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const faults = [];
  page.on('pageerror', (error) => faults.push(error));
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  await prepare(page);
  await page.goto(url);
  return page;
}

export const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

export async function middleOf(page, cell, columns = 5, stage = '#stage') {
  const index = (cell[1] - 1) * columns + cell.charCodeAt(0) - 97;
  const { x, y, width, height } = await page.evaluate(
    ([stage, index]) => document.querySelectorAll(`${stage} .cell`)[index].getBoundingClientRect().toJSON(),
    [stage, index],
  );
  return [x + width / 2, y + height / 2];
}

export async function drag(page, moves, columns, stage) {
  for (const [from, to] of moves.map((move) => move.split('-'))) {
    await page.mouse.move(...(await middleOf(page, from, columns, stage)));
    await page.mouse.down();
    await page.mouse.move(...(await middleOf(page, to, columns, stage)), { steps: 2 });
    await page.mouse.up();
  }
}
