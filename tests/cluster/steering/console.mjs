import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Cluster } from '../../server/processes/cluster.mjs';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { admin, startWorld } from '../../support/server.mjs';
import { census } from './flash.mjs';

const keyOf = ({ data }) => JSON.parse(readFileSync(join(data, 'keys.json'))).admin_key;

async function openConsole(t, world) {
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(`${world.url}/console#key=${keyOf(world)}`);
  await shows(page, '#servers td');
  return page;
}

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
  await signIn(`“${keyOf(world)}”`);
  await page.getByText('It has a quotation mark in it.').waitFor();
  await page.reload();
  await signIn(keyOf(world));

  await page.getByRole('button', { name: /^zone/ }).click();
  await page.getByRole('button', { name: 'Split' }).click();
  await census(world, ({ zones }) => zones === 2);

  await page.locator('[name=bots]').fill('150');
  await page.getByRole('button', { name: 'Send a crowd' }).click();
  await census(world, ({ players, zones }) => players === 150 && zones > 2);
  await page.locator('#actions li', { hasText: /split|replica/ }).first().waitFor();
  assert.deepEqual(faults, []);
});

test('a button keeps the focus, and its meaning, while its table changes', async (t) => {
  const world = await startWorld(['--shards', '2']);
  t.after(() => world.stop());
  const page = await openConsole(t, world);
  await page.getByRole('button', { name: 'zone 3' }).focus();
  await admin(world, 'split', { shard: 2 });
  await page.getByRole('button', { name: /^zone/ }).nth(2).waitFor();
  await page.keyboard.press('Enter');
  await shows(page, '#chosen', 'Shard 3');
  await page.setViewportSize({ width: 390, height: 700 });
  // The charts shrink a frame later.
  await page.waitForFunction(() => document.documentElement.scrollWidth === 390);
  await screenshot(page, 'console-phone');
});

test('a paused director, node or log does not show as well', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  const page = await openConsole(t, cluster);
  const [node] = (await cluster.status()).nodes;
  const pauses = [
    ['director', cluster.director, /No answer from the server.* This is how the world was \d+ s ago/],
    ['node', cluster.processOf(node), `hears nothing from node ${node.id}`],
    ['log', cluster.redis, /hears nothing from .*mirror/],
  ];
  for (const [name, paused, warning] of pauses) {
    paused.child.kill('SIGSTOP');
    await shows(page, '#warning', warning);
    await shows(page, '#state.bad');
    await screenshot(page, `console-${name}`);
    paused.child.kill('SIGCONT');
    await page.locator('#warning').waitFor({ state: 'hidden' });
  }
});
