import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../support/browser.mjs';
import { scratchFolder, throngJson } from '../support/program.mjs';
import { eventually, startPeer } from './real_peers.mjs';

async function openPages(t, urls) {
  const browser = await launchBrowser();
  const errors = [];
  t.after(() => browser.close());
  const pages = [];
  for (const url of urls) {
    const page = await browser.newPage({ viewport: { width: 900, height: 500 } });
    page.on('pageerror', (error) => errors.push(error.message));
    await page.goto(url);
    pages.push(page);
  }
  return { pages, errors };
}

test('players see each other, walk, chat and teleport in their browsers', async (t) => {
  const folder = scratchFolder();
  const ann = await startPeer(t, folder, ['--name', '<i>Ann</i>', '--at', '500,500']);
  const bo = await startPeer(t, folder, ['--name', 'Bo', '--at', '505,500', '--join', ann.address]);
  const { pages: [annsPage, bosPage], errors } = await openPages(t, [ann.url, bo.url]);
  await bosPage.locator('#nearby', { hasText: '<i>Ann</i>' }).waitFor();
  await annsPage.locator('#nearby', { hasText: 'Bo' }).waitFor();

  await annsPage.keyboard.press('Enter');
  await annsPage.keyboard.insertText('x'.repeat(801));
  await annsPage.keyboard.press('Enter');
  assert.equal((await annsPage.inputValue('#line:invalid')).length, 801, 'it is neither cut nor sent');
  await annsPage.fill('#line', '');
  await annsPage.keyboard.type('was <b>sad</b>');
  await annsPage.keyboard.press('Enter');
  assert.equal(await bosPage.textContent('#chat li'), '<i>Ann</i> was <b>sad</b>');
  assert.equal((await ann.state()).x, 500, 'typing must not walk');

  await annsPage.keyboard.down('KeyD');
  await eventually('Bo sees Ann walk east', async () => (await bo.state()).nearby[0].x > 502);
  await annsPage.keyboard.up('KeyD');

  await annsPage.click('#atlas', { position: { x: 16, y: 16 } });
  await eventually('Bo knows her far away', async () => (await bo.state()).nearby[0]?.x < 120);
  await bosPage.locator('#nearby li').waitFor({ state: 'detached' });

  process.kill(ann.pid, 'SIGSTOP');
  await shows(annsPage, '#status', 'Your peer is not answering').finally(() => process.kill(ann.pid, 'SIGCONT'));
  await annsPage.locator('body:not(.stale)').waitFor();

  await ann.stop('SIGTERM');
  await annsPage.getByText('Your peer has stopped').waitFor();
  assert.deepEqual(errors, []);
});

test('the report draws the world, the faults and the comparison', async (t) => {
  const file = join(scratchFolder(), 'report.html');
  const flags = ['--peers', '200', '--for', '20', '--loss', '5', '--crash', '0.1', '--report', file];
  const { comparison, repair_seconds } = throngJson(['overlay', 'simulate', ...flags]);
  const { pages: [page], errors } = await openPages(t, [`file://${file}`]);
  assert.equal(await page.locator('canvas.map').count(), 4);
  await screenshot(page, 'overlay-report', { fullPage: true });
  const figures = await page.locator('.figures > div').allTextContents();
  for (const figure of ['5%Datagrams lost', '10%Peers that crashed', `${repair_seconds}sUntil every survivor`])
    assert.ok(figures.some((each) => each.startsWith(figure)), `${figure} in ${figures}`);
  const bars = await page.evaluate(() => Object.values(window.Chart.instances)[0].data.datasets[0].data);
  assert.ok(Math.abs(bars[3] - comparison[4].mean_hops) < 1e-4);
  assert.deepEqual(errors, []);
});
