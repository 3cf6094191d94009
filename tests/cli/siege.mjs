// The siege example, built as a user's game is, and played in a browser.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../support/browser.mjs';
import { scratchFolder } from '../support/program.mjs';
import { admin, startWorld, until } from '../support/server.mjs';

test('a player sees both armies whole, runs among them, and marks a soldier', async (t) => {
  const folder = scratchFolder();
  cpSync('examples/siege', folder, { recursive: true });
  const world = await startWorld([folder]);
  t.after(() => world.stop());
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const errors = [];
  page.on('pageerror', (error) => errors.push(error));
  const joined = page.waitForResponse('**/v1/join');
  await page.goto(`${world.url}/?name=Ada`);
  const { account } = await (await joined).json();
  await shows(page, '#seen', '5,001');

  const self = async () => (await admin(world, `accounts/${account}`)).avatar.fields;
  const key = (await self()).side === 'red' ? 'KeyD' : 'KeyA';
  await page.keyboard.down(key);
  await until('the player to near the wall', async () => Math.abs((await self()).position.x - 80) < 12);
  await page.keyboard.up(key);
  await until('a soldier to be marked', async () => {
    await page.mouse.click(900, 300);
    return Number((await self()).quarry);
  });
  await shows(page, '#red', /\d\d\d/);
  await screenshot(page, 'siege-close');
  await page.getByText('Whole field').click();
  await screenshot(page, 'siege-field');
  await page.getByText('Close up').click();
  await page.setViewportSize({ width: 390, height: 760 });
  await screenshot(page, 'siege-phone');
  assert.deepEqual(errors, []);
});
