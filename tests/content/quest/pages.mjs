// The reports, and the example's quests, in Chromium.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../../support/browser.mjs';
import { program, scratchFolder, throngJson } from '../../support/program.mjs';
import { admin, freePort, start, withUrl } from '../../support/server.mjs';

let browser;
const faults = [];

before(async () => (browser = await launchBrowser()));
after(() => browser.close());

async function open(url) {
  const page = await browser.newPage({ viewport: { width: 1024, height: 600 } });
  page.on('pageerror', (error) => faults.push(error));
  await page.goto(url);
  return page;
}

async function report(...args) {
  const path = join(scratchFolder(), 'report.html');
  const result = throngJson(['quest', ...args, '--report', path]);
  return [result, await open(pathToFileURL(path).href)];
}

const shows = (page, selector, hasText) => page.locator(selector, { hasText }).first().waitFor();

test("the study draws the paper's figures, and finds its ranking", async () => {
  const [{ claims }, page] = await report('study', '--trials', '3', '--no-sensitivity');
  for (const figure of [2, 3, 4, 5, 6]) await shows(page, 'figure:has(canvas)', `Figure ${figure}.`);
  const ranking = claims.filter(({ claim }) => /(defeat-able|aggressive) on frustration/.test(claim));
  assert.deepEqual(ranking.map(({ reproduced }) => reproduced), [true, true, true, true]);
  await shows(page, 'td', ranking[0].evidence);
});

test('the study halves and doubles each constant', async () => {
  const [{ sensitivity }, page] = await report('study', '--trials', '1', '--minutes', '4');
  const [half, double] = sensitivity.filter(({ rule }) => rule === 'respawn_seconds');
  assert.deepEqual([half.value, double.value], [10, 40]);
  assert.ok(half.class_frustration < sensitivity[0].class_frustration);
  assert.ok(double.class_frustration > sensitivity[0].class_frustration);
  await shows(page, 'h2', 'Halving and doubling');
});

test("a zone's report plays a run, and gives its capacity", async () => {
  const flags = ['--players', '50', '--minutes', '10', '--trials', '2', '--max-frustration', '0.2'];
  const [result, page] = await report('simulate', 'examples/quests/one-hub.yaml', ...flags);
  await shows(page, '.figures > div', `${result.max_players}playersadaptive-class`);
  const remedy = await page.locator('tr', { hasText: 'respawn_seconds' }).first().locator('td').allTextContents();
  assert.deepEqual(remedy.slice(1, 3), ['20', '10']);
  assert.ok(Number(remedy[3]) < 100 * result.frustration, `${remedy}`);
  const picture = () => page.locator('canvas.map').nth(1).evaluate((map) => map.toDataURL());
  const first = await picture();
  await page.locator('input[type=range]').fill('150');
  await shows(page, '.player output', '5:00');
  assert.notEqual(await picture(), first);
});

/** Taps the keys that lead there. A sidestep now and then gets round the fountain. */
async function walkToHub(page) {
  for (let tap = 1; !(await page.locator('#hub').isVisible()); tap++) {
    const { x, y } = await page.evaluate(
      () => window.realm.get('hero', window.realm.avatar).fields.position,
    );
    const keys = [x < 233 ? 'd' : 'a', y < 249 ? 's' : 'w'].slice(tap % 3 ? 0 : 1);
    const until = (await page.evaluate(() => window.realm.tick)) + 8;
    for (const key of keys) await page.keyboard.down(key);
    await page.waitForFunction((until) => window.realm.tick >= until, until);
    for (const key of keys) await page.keyboard.up(key);
    await page.waitForFunction((until) => window.realm.tick >= until + 6, until);
  }
}

test('quests from the hub outlast a restart, and wait for a player who leaves', async (context) => {
  const places = ['--http', `127.0.0.1:${await freePort()}`, '--udp', '127.0.0.1:0'];
  const data = scratchFolder();
  const serve = (shards) =>
    withUrl(start(program, ['run', ...places, '--data', data, '--shards', shards, '--set', 'steering=false']));
  let server = await serve('1');
  context.after(() => server.stop());
  const page = await open(`${server.url}/?name=Ada`);
  await shows(page, '#entries li', 'Find work at the Town Board');
  while ((await page.locator('#entries .hunting').count()) === 0) {
    await walkToHub(page);
    await page.keyboard.press('e');
    await page.waitForTimeout(300);
  }
  await page.locator('#entries button').last().click();
  await shows(page, '#entries .suspended', 'Ask again at the Town Board');

  await server.stop();
  server = await serve('4');
  await page.reload();
  await shows(page, '#entries .hunting', 'Burst 4 of them in the western half of the Heath.');
  const account = await page.evaluate(() => window.realm.account);
  await admin({ url: server.url, data }, 'kick', { account });
  await page.reload();
  await shows(page, '#entries .suspended', 'Sticky business');
  await walkToHub(page);
  await page.click('#visit-hub');
  await shows(page, '#entries .hunting', 'Sticky business');
});

test('no page threw', () => assert.deepEqual(faults, []));
