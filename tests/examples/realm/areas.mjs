// A hero walks into the dungeon, whose map then shows in the page, the console and a replay.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { program, scratchFolder, throngJson } from '../../support/program.mjs';
import { admin, start, startWorld, until, withUrl } from '../../support/server.mjs';

const GATE = '282,190';

async function walkIntoGate(page) {
  const { x, y } = await page.evaluate(() => window.realm.get('hero', window.realm.avatar).fields.position);
  const { points } = throngJson(['map', 'path', 'examples/realm/world.yaml', '--from', `${x},${y}`, '--to', GATE, '--radius', '0.95']);
  for (const goal of points.slice(1)) {
    await page.waitForFunction(([goalX, goalY]) => {
      const at = window.realm.predicted?.position;
      if (window.realm.area || !at) return window.realm.area;
      const way = Math.hypot(goalX - at.x, goalY - at.y);
      const speed = way < 0.2 ? 0 : Math.min(1, way / 0.28) / way;
      window.realm.send('steer', { x: (goalX - at.x) * speed, y: (goalY - at.y) * speed, aim: 0, firing: false });
      return speed === 0;
    }, goal, { polling: 80, timeout: 120000 });
  }
}

test('each area is drawn with its own map', async (t) => {
  const file = join(scratchFolder(), 'match.rec');
  const settings = ['--set', 'areas={cellar: {map: {file: maps/dungeon.tmj, scale: 4}}}', '--set', 'grace_seconds=600'];
  const [world, browser] = await Promise.all([startWorld([...settings, '--record', file]), launchBrowser()]);
  t.after(() => Promise.all([browser.close(), world.stop()]));
  const page = await browser.newPage({ viewport: { width: 1024, height: 640 } });
  const faults = [];
  page.on('pageerror', (fault) => faults.push(fault));

  await page.goto(`${world.url}/?name=Ada`);
  await shows(page, '#place', 'The town (safe)');
  await screenshot(page, 'areas-town');
  await walkIntoGate(page);
  await shows(page, '#place', 'The dungeon');
  assert.equal(await page.evaluate(() => window.realm.geometry.bounds.max.x), 100);
  await screenshot(page, 'areas-dungeon');
  assert.equal((await (await fetch(`${world.url}/v1/map?area=cellar`)).json()).url, '/v1/map/dungeon.tmj');
  assert.equal((await fetch(`${world.url}/v1/map?area=attic`)).status, 404);

  const { admin_key: key } = JSON.parse(readFileSync(join(world.data, 'keys.json')));
  await page.goto(`${world.url}/console#key=${key}`);
  await Promise.all([page.waitForResponse('**/boxes?area=cellar'), page.getByLabel('Area').selectOption('cellar')]);
  await page.getByRole('button', { name: /\(shared\)/ }).click();
  await page.getByRole('button', { name: 'Split' }).click();
  await page.getByRole('button', { name: /\(cellar\)/ }).click();
  await until('its crowd', async () => (await admin(world, 'steering')).areas.at(-1).cells.length > 0);
  await screenshot(page, 'areas-console', { fullPage: true });
  await page.getByRole('button', { name: /^Merge with/ }).click();
  await until('it to share again', async () => (await admin(world, 'status')).shards.every(({ area }) => area !== 'cellar'));
  await page.goto('about:blank');
  await world.stop();

  const viewer = await withUrl(start(program, ['replay', file, '--http', '127.0.0.1:0']));
  t.after(() => viewer.stop());
  const { last_tick: lastTick } = await (await fetch(`${viewer.url}/recording`)).json();
  await page.goto(viewer.url);
  await shows(page, 'h1', 'realm');
  await page.getByLabel('Time').fill(`${lastTick}`);
  const [drawn] = await Promise.all([page.waitForResponse(/map=1/), page.getByLabel('Area').selectOption({ label: 'cellar' })]);
  assert.deepEqual((await drawn.json()).bounds, [0, 0, 100, 100, 0]);
  await page.locator('option', { hasText: /^dungeon \d+/ }).waitFor({ state: 'attached' });
  await screenshot(page, 'areas-replay');
  assert.deepEqual(faults, []);
});
