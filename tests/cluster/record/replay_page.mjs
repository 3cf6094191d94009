// The page of `throng replay`, on a recording of the example.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, before, test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { start, startWorld, until, withUrl } from '../../support/server.mjs';
import { play } from '../../support/player.mjs';

const INSTANCE_AT = 12;
const MARK_BYTES = 32;

let browser, viewer, recording;

before(async () => {
  const file = join(scratchFolder(), 'match.rec');
  const world = await startWorld(['--record', file, '--set', 'tick_rate=120']);
  const ada = await play({ after() {} }, { url: world.url, name: 'Ada' });
  const lastTick = ada.tick + 400;
  await until('more ticks than the page keeps at hand', () => ada.tick > lastTick);
  ada.close();
  await world.stop();
  viewer = await withUrl(start(program, ['replay', file, '--http', '127.0.0.1:0']));
  recording = await (await fetch(`${viewer.url}/recording`)).json();
  browser = await launchBrowser();
});

after(() => Promise.all([browser.close(), viewer.stop()]));

async function openAtEnd(prepare) {
  const page = await browser.newPage();
  await prepare(page);
  await page.goto(viewer.url);
  await shows(page, 'h1', 'realm');
  await page.getByLabel('Time').fill(`${recording.last_tick}`);
  await page.getByRole('button', { name: 'Play' }).waitFor();
  return page;
}

test('the inspector gives the moment of its values, and recovers from a failed request', async () => {
  let isDown = false;
  const proxy = (route) => (isDown ? route.fulfill({ status: 502, body: 'Bad gateway' }) : route.continue());
  const page = await openAtEnd((fresh) => fresh.route('**/entity?*', proxy));
  await page.getByRole('button', { name: 'hero' }).click();
  await shows(page, '#details', new RegExp(`^At .* tick ${recording.last_tick}type`));

  isDown = true;
  await page.keyboard.press('ArrowLeft');
  await shows(page, '#details', new RegExp(`Still at .* tick ${recording.last_tick}\\. No answer`));
  await shows(page, '#details dl.stale');
  await screenshot(page, 'replay-stale');
  isDown = false;
  await shows(page, '#details', new RegExp(`^At .* tick ${recording.last_tick - 1}type`));
  await page.setViewportSize({ width: 390, height: 700 });
  await screenshot(page, 'replay-phone');
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
  await page.close();
});

test('a map that cannot keep up says which moment it shows', async () => {
  let isDown = false;
  const page = await openAtEnd((fresh) => fresh.route('**/scenes?*', (route) => (isDown ? route.abort() : route.continue())));
  isDown = true;
  await page.getByLabel('Time').fill(`${recording.last_tick - 250}`);
  await shows(page, '#warning', new RegExp(`The map still shows .* tick ${recording.last_tick}\\.`));
  isDown = false;
  await page.locator('#warning').waitFor({ state: 'hidden' });
  await page.close();
});

test('entities are counted in their own area', async () => {
  const hero = recording.types.findIndex(({ name }) => name === 'hero');
  const moveHeroesToAnInstance = async (route) => {
    const body = await (await route.fetch()).body();
    for (let scene = 0; scene < body.length; scene += 4 + MARK_BYTES * body.readUInt32LE(scene)) {
      for (let index = 0; index < body.readUInt32LE(scene); index++) {
        const mark = scene + MARK_BYTES * index;
        if (body.readUInt32LE(mark + MARK_BYTES) === hero) body.writeUInt32LE(77, mark + INSTANCE_AT);
      }
    }
    await route.fulfill({ body });
  };
  const page = await openAtEnd((fresh) => fresh.route('**/scenes?*', moveHeroesToAnInstance));
  const types = () => page.locator('#types button').allTextContents();
  assert.ok(!(await types()).includes('hero1'));
  await page.getByLabel('Area').selectOption('77');
  await shows(page, '#types', 'hero');
  assert.deepEqual((await types()).filter((each) => /hero|lair|sky/.test(each)), ['hero1', 'sky1']);
});
