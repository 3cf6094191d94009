import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser } from '../../support/browser.mjs';
import { startWorld } from '../../support/server.mjs';
import { census } from './flash.mjs';

test('an operator signs in, splits a zone and sends a crowd', async (t) => {
  const world = await startWorld(['--set', 'steering={players_per_shard: 60, calm_seconds: 600}']);
  const browser = await launchBrowser();
  t.after(() => Promise.all([browser.close(), world.stop()]));
  const page = await browser.newPage();
  const faults = [];
  page.on('pageerror', (fault) => faults.push(fault));
  await page.goto(`${world.url}/console`);
  const signIn = async (key) => {
    await page.getByLabel('Admin key').fill(key);
    await page.getByRole('button', { name: 'Open' }).click();
  };
  await signIn('wrong');
  await page.getByText('That is not the admin key.').waitFor();
  await signIn(JSON.parse(readFileSync(join(world.data, 'keys.json'))).admin_key);

  await page.getByRole('button', { name: /^zone/ }).click();
  await page.getByRole('button', { name: 'Split' }).click();
  await census(world, ({ zones }) => zones === 2);

  await page.locator('[name=bots]').fill('150');
  await page.getByRole('button', { name: 'Send a crowd' }).click();
  await census(world, ({ players, zones }) => players === 150 && zones > 2);
  await page.locator('#actions li', { hasText: /split|replica/ }).first().waitFor();
  assert.deepEqual(faults, []);
});
