// Two people play the example in Chromium, with keys and clicks. Each test goes on from the last.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { startWorld } from '../../support/server.mjs';

const ODD_NAME = '<b>x</b>';
const FOUNTAIN = 240;

let server, browser, ada, odd;
const faults = [];

async function open(query) {
  const page = await browser.newPage({ viewport: { width: 1024, height: 600 } });
  page.on('pageerror', (error) => faults.push(error));
  // So that a test can cut the connection, and read what is written on the canvas.
  await page.addInitScript(() => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        window.socket = this;
      }
    };
    const { fillText } = CanvasRenderingContext2D.prototype;
    window.painted = [];
    CanvasRenderingContext2D.prototype.fillText = function (...parts) {
      window.painted.push(parts[0]);
      fillText.apply(this, parts);
    };
  });
  await page.goto(`${server.url}/${query}`);
  return page;
}

const avatarOf = (page) => page.evaluate(() => window.realm.avatar);

/** Where `page` sees this hero. */
const positionOf = (page, id) =>
  page.evaluate((id) => window.realm.get('hero', id).fields.position, id);

const seesHero = (page, id, seen = true) =>
  page.waitForFunction(([id, seen]) => Boolean(window.realm.get('hero', id)) === seen, [id, seen]);

/** Holds keys while the world goes on by so many ticks, and then waits for the hero to stop. */
async function hold(page, keys, ticks) {
  const pass = async (count) => {
    const until = (await page.evaluate(() => window.realm.tick)) + count;
    await page.waitForFunction((until) => window.realm.tick >= until, until);
  };
  for (const key of keys) await page.keyboard.down(key);
  await pass(ticks);
  for (const key of keys) await page.keyboard.up(key);
  await pass(4);
}

/** Heroes begin anywhere in the town, and must be close to trade. */
async function walkToFountain(page) {
  for (;;) {
    const { x, y } = await positionOf(page, await avatarOf(page));
    if (Math.hypot(x - FOUNTAIN, y - FOUNTAIN) < 10) return;
    await hold(page, [x < FOUNTAIN ? 'd' : 'a', y < FOUNTAIN ? 's' : 'w'], 8);
  }
}

async function say(page, text) {
  await page.keyboard.press('Enter');
  await page.keyboard.insertText(text);
  await page.keyboard.press('Enter');
}

before(async () => {
  [server, browser] = await Promise.all([startWorld(), launchBrowser()]);
});

after(async () => {
  await browser.close();
  await server.stop();
});

test('one joins by its address and one by the form', async () => {
  [ada, odd] = await Promise.all([open('?name=Ada'), open('')]);
  await odd.fill('#name', ODD_NAME);
  await odd.keyboard.press('Enter');
  await shows(ada, '#own-name', 'Ada');
  await shows(odd, '#own-name', ODD_NAME);
  await Promise.all([ada, odd].map(walkToFountain));
  await seesHero(ada, await avatarOf(odd));
});

test('a name and a message show as typed', async () => {
  const words = '<img src=x> & <i>wasd</i>';
  await say(odd, words);
  await shows(ada, '#messages li', `${ODD_NAME}: ${words}`);
  assert.equal(await ada.locator('#messages :is(img, i, b b)').count(), 0);
  await ada.waitForFunction((name) => window.painted.includes(name), ODD_NAME);
});

test('a message that is too long is kept, and says so', async () => {
  const words = '😀'.repeat(52);
  await say(odd, words);
  await shows(odd, '#say-problem', 'Not sent: 2 characters too long');
  assert.equal(await odd.inputValue('#words'), words);
  await odd.fill('#words', '😀'.repeat(50));
  await odd.keyboard.press('Enter');
  await shows(ada, '#messages li', '😀'.repeat(50));
  assert.equal(await ada.locator('#messages li', { hasText: '😀' }).count(), 1);
});

test('they form a party, with its own chat and markers', async () => {
  await odd.keyboard.press('f');
  await shows(ada, '#invitation', `${ODD_NAME} invites you`);
  await ada.click('#accept-invite');
  await shows(ada, '#mates li', ODD_NAME);
  await shows(odd, '#mates li', 'Ada');

  await ada.click('#channel');
  await ada.keyboard.insertText('follow me');
  await ada.keyboard.press('Enter');
  await shows(odd, '#messages .party', 'Ada: follow me');

  await ada.click('#minimap');
  await odd.waitForFunction(() => window.realm.all('party')[0].fields.markers.size === 1);
  const marker = await odd.evaluate(
    () => [...window.realm.all('party')[0].fields.markers.values()][0],
  );
  assert.ok(Math.hypot(marker.x - FOUNTAIN, marker.y - FOUNTAIN) < 8, 'the middle of the map');
});

test('no trade opens for a hero who declines', async () => {
  await ada.keyboard.press('t');
  await shows(odd, '#trade-request', 'Ada asks to trade');
  assert.ok(await odd.locator('#trade').isHidden());
  await odd.click('#decline-trade');
  await shows(ada, '#messages li', `${ODD_NAME} does not want to trade`);
  await odd.locator('#trade-request').waitFor({ state: 'hidden' });
  assert.ok(await ada.locator('#trade').isHidden());
});

test('they trade potions for coins', async () => {
  await ada.keyboard.press('t');
  await odd.click('#agree-to-trade');
  await Promise.all([ada, odd].map((page) => shows(page, '#trade')));
  await ada.click('#bag .potion');
  await odd.click('#bag .coin');
  for (const page of [ada, odd]) {
    await shows(page, '#trade .potion', '2');
    await shows(page, '#trade .coin', '10');
    await screenshot(page, 'realm-desktop');
    await page.click('#accept-trade');
  }
  await shows(ada, '#bag .coin b', '20');
  await shows(odd, '#bag .potion b', '4');
  assert.equal(await ada.locator('#bag .potion').count(), 0);
  assert.equal(await odd.locator('#bag .coin').count(), 0);
});

test('a reload keeps the avatar', async () => {
  const avatar = await avatarOf(odd);
  await odd.reload();
  await shows(odd, '#bag .potion b', '4');
  assert.equal(await avatarOf(odd), avatar);
});

test('a cut connection comes back, and delivers what was sent meanwhile', async () => {
  const avatar = await avatarOf(ada);
  await ada.evaluate(() => {
    window.socket.close();
    window.realm.send('say', { text: 'still here' });
  });
  await shows(odd, '#messages li', 'Ada: still here');
  await shows(ada, '#link', 'online');
  assert.equal(await avatarOf(ada), avatar);
});

test('one sees the other move', async () => {
  const id = await avatarOf(ada);
  const { x } = await positionOf(odd, id);
  const away = x < FOUNTAIN ? -1 : 1;
  await ada.keyboard.down(away < 0 ? 'a' : 'd');
  await odd.waitForFunction(
    ([id, x, away]) =>
      away * (window.realm.get('hero', id).poseAt(window.realm.drawTick()).x - x) > 2,
    [id, x, away],
  );
  await ada.keyboard.up(away < 0 ? 'a' : 'd');
});

test('out of the party, a sneaking hero vanishes', async () => {
  await ada.click('#leave-party');
  await ada.locator('#party').waitFor({ state: 'hidden' });
  await ada.keyboard.press('q');
  await seesHero(odd, await avatarOf(ada), false);
});

test('neither page threw', () => assert.deepEqual(faults, []));
