import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser } from '../../support/browser.mjs';
import { program, scratchFolder } from '../../support/program.mjs';

test('a report draws itself from one file, and keeps text as text', async (t) => {
  const file = join(scratchFolder(), 'sample.html');
  execFileSync(join(dirname(program), 'tests/base/report/sample_report'), [file]);
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const page = await browser.newPage();
  const problems = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('request', (request) => request.url().endsWith('sample.html') || problems.push(request.url()));
  await page.goto(`file://${file}`);

  assert.equal(await page.textContent('h1'), '</script><img src=x> <!-- & \ufffd');
  assert.equal(await page.locator('img, b').count(), 0);
  assert.deepEqual(await page.locator('.figures strong').allTextContents(), ['1,400players', '–', '99.998%']);
  assert.deepEqual(await page.locator('td').allTextContents(), ['<b>holds</b>', 'yes', '0.25']);
  const players = await page.evaluate(() => Object.values(window.Chart.instances)[0].data.datasets[0].data);
  assert.deepEqual(players[6], { x: 1606867200 + 6 * 3600, y: 1400 });
  assert.equal(players[30].y, null);

  const picture = () => page.$eval('canvas.map', (canvas) => canvas.toDataURL());
  const first = await picture();
  await page.getByLabel('Frame').fill('2');
  assert.equal(await page.textContent('output'), 'there');
  assert.notEqual(await picture(), first);
  assert.deepEqual(problems, []);
});
