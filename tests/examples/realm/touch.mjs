// The example on a phone, both ways up, with fingers alone. Each test goes on from the last.
import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { play } from '../../support/player.mjs';
import { throngJson } from '../../support/program.mjs';
import { admin, startWorld, until } from '../../support/server.mjs';

const PHONES = [[390, 664], [750, 342], [320, 568], [568, 320]].map(([width, height]) => ({ width, height }));
const LONG_NAME = 'Bartholomew the Exceedingly Long of Name, Third of That Line';
const SHRINE = { x: 250, y: 250 };

let server, browser, page, screen, bob;
const cleanUps = [];
const faults = [];

const heroOf = () => page.evaluate(() => window.realm.get('hero', window.realm.avatar).fields);
const bobsHero = () => bob.get('hero', bob.avatar).fields;
const tapTab = (name) => page.locator('#tabs button', { hasText: name }).tap();

/** Fingers are numbered, and stay down until they are lifted. */
const fingers = new Map();
function press(id, point) {
  const type = fingers.has(id) ? 'touchMove' : 'touchStart';
  fingers.set(id, { id, ...point });
  return screen.send('Input.dispatchTouchEvent', { type, touchPoints: [...fingers.values()] });
}
function lift(id) {
  const touchPoints = [fingers.get(id)];
  fingers.delete(id);
  return screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints });
}
async function middleOf(selector) {
  const { x, y, width, height } = await page.locator(selector).boundingBox();
  return { x: x + width / 2, y: y + height / 2 };
}

/** The way to lean towards a goal: less far as it gets near, and not at all once there. */
function wayTo(from, goal) {
  const distance = Math.hypot(goal.x - from.x, goal.y - from.y);
  const share = Math.min(1, 0.3 + distance / 12) / distance;
  return distance < 2 ? undefined : { x: (goal.x - from.x) * share, y: (goal.y - from.y) * share };
}

/** A newcomer stands anywhere in town, perhaps behind a house or the fountain. */
async function goAround(walk, from, goal) {
  const places = ['--from', `${from.x},${from.y}`, '--to', `${goal.x},${goal.y}`];
  const { points } = throngJson(['map', 'path', 'examples/realm/world.yaml', ...places, '--radius', '0.95']);
  for (const [x, y] of points.slice(1)) await walk({ x, y });
}

async function walkTo(goal) {
  const middle = await middleOf('#walk-stick');
  await press(0, middle);
  await until('Ada to arrive', async () => {
    const way = wayTo(await page.evaluate(() => window.realm.predicted.position), goal);
    if (way) await press(0, { x: middle.x + 40 * way.x, y: middle.y + 40 * way.y });
    return !way;
  });
  await lift(0);
}

function bobWalksTo(goal) {
  return until('Bob to arrive', () => {
    const way = wayTo(bobsHero().position, goal);
    if (way) bob.send('steer', way);
    return !way;
  });
}

async function tapBob() {
  const { width, height } = page.viewportSize();
  const [ada, other] = [(await heroOf()).position, bobsHero().position];
  const pixelsAMetre = Math.max(8, Math.ceil(Math.hypot(width, height) / 92));
  await page.touchscreen.tap(width / 2 + (other.x - ada.x) * pixelsAMetre, height / 2 + (other.y - ada.y) * pixelsAMetre);
  await shows(page, '#target', 'Bartholomew');
}

/** Runs in the page. Lists what is covered, cut off or too small for a finger. */
function findLayoutFaults() {
  const nameOf = (element) => element.id || element.textContent;
  const shown = (selector) => [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const parts = shown('#hud :is(.panel, .stick, #tabs)').map((each) => [each.id, each.getBoundingClientRect()]);
  const found = [];
  for (const [index, [id, a]] of parts.entries()) {
    if (a.left < 0 || a.top < 0 || a.right > innerWidth || a.bottom > innerHeight) found.push(`${id} is off the screen`);
    for (const [other, b] of parts.slice(index + 1)) {
      if (a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom) found.push(`${id} meets ${other}`);
    }
  }
  for (const control of shown('#hud :is(button, input):not(.offers *)')) {
    const { x, y, width, height } = control.getBoundingClientRect();
    if (!control.contains(document.elementFromPoint(x + width / 2, y + height / 2))) found.push(`${nameOf(control)} is covered`);
    if (Math.min(width, height) < (control.closest('#riddle-board') ? 30 : 44)) found.push(`${nameOf(control)} is small`);
  }
  return found;
}

async function fitsEveryPhone(scene) {
  const before = page.viewportSize();
  for (const size of PHONES) {
    await page.setViewportSize(size);
    await screenshot(page, `realm-${scene}-${size.width}`);
    assert.deepEqual(await page.evaluate(findLayoutFaults), [], `${scene} at ${size.width} by ${size.height}`);
  }
  await page.setViewportSize(before);
}

before(async () => {
  [server, browser] = await Promise.all([startWorld(), launchBrowser()]);
  page = await browser.newPage({ viewport: PHONES[0], hasTouch: true, isMobile: true });
  page.on('pageerror', (error) => faults.push(error));
  screen = await page.context().newCDPSession(page);
  bob = await play({ after: (cleanUp) => cleanUps.push(cleanUp) }, { url: server.url, name: LONG_NAME });
});

afterEach(() => assert.deepEqual(faults, []));

after(async () => {
  cleanUps.forEach((cleanUp) => cleanUp());
  await browser.close();
  await server.stop();
});

test('she joins, and walks with the stick', async () => {
  await page.goto(`${server.url}/?pack=Trials of the First Winter`);
  await page.fill('#name', 'Ada');
  await page.getByRole('button', { name: 'Enter the realm' }).tap();
  await shows(page, '#own-name', 'Ada');
  await goAround(bobWalksTo, bobsHero().position, { x: 244, y: 247 });
  await goAround(walkTo, (await heroOf()).position, { x: 240, y: 247 });
  await fitsEveryPhone('town');
});

for (const [way, size] of [['upright', PHONES[0]], ['on its side', PHONES[1]]]) {
  test(`${way}: she invites a hero by tapping him`, async () => {
    await page.setViewportSize(size);
    await tapBob();
    await fitsEveryPhone('target');
    await page.tap('#invite-target');
    await until('the invitation', () => bobsHero().invited_by === 'Ada');
    bob.send('answer_invite', { accept: true });
    await tapTab('Party');
    await shows(page, '#mates li', 'Bartholomew');
    await fitsEveryPhone('party');
    await page.tap('#leave-party');
    await until('the party to end', async () => !(await heroOf()).party);
    await tapTab('Party');
  });

  test(`${way}: she trades`, async () => {
    await tapBob();
    await page.tap('#trade-with-target');
    await until('the request', () => bobsHero().trade_request.name === 'Ada');
    bob.send('answer_trade', { hero: bobsHero().trade_request.hero, accept: true });
    await shows(page, '#trade');
    const [given] = (await heroOf()).bag;
    const had = bobsHero().bag.find(({ kind }) => kind === given.kind).count;
    await page.locator('#bag button').first().tap();
    await shows(page, `#own-offer .${given.kind}`);
    await fitsEveryPhone('trade');
    await page.tap('#accept-trade');
    bob.send('accept_trade', { revision: 1 });
    await shows(page, '#messages li:last-child', 'The trade is done');
    await until('his goods', () => bobsHero().bag.some(({ count }) => count === had + given.count));
  });

  test(`${way}: she chats`, async () => {
    const heard = [];
    bob.onEvent('chat', ({ text }) => heard.push(text));
    await tapTab('Chat');
    await page.fill('#words', way);
    await fitsEveryPhone('chat');
    await page.tap('#send');
    await until('her words', () => heard.includes(way));
    await tapTab('Chat');
  });
}

test('every other tab fits, as do two requests at once', async () => {
  for (const name of ['Quests', 'Champions']) {
    await tapTab(name);
    await fitsEveryPhone(name.toLowerCase());
    await tapTab(name);
  }
  const hero = await page.evaluate(() => window.realm.avatar);
  bob.send('invite', { hero });
  bob.send('open_trade', { hero });
  await shows(page, '#trade-request');
  await fitsEveryPhone('requests');
  await page.tap('#decline-trade');
  await page.tap('#decline-invite');
});

test('she solves the puzzle of a shrine', async () => {
  await walkTo(SHRINE);
  await shows(page, '#pray-pack');
  await fitsEveryPhone('prayer');
  await page.tap('#pray');
  await shows(page, '#riddle');
  await fitsEveryPhone('shrine');
  const { solution } = throngJson(['puzzle', 'solve', 'lunar', (await heroOf()).riddle.board]);
  for (const cell of solution.join('-').split('-')) await page.tap(`#riddle [aria-label=${cell}]`);
  await shows(page, '#bag .gem');
});

test('she shoots and sneaks while she walks', async () => {
  for (const goal of [{ x: 250, y: 240 }, { x: 276, y: 240 }]) await walkTo(goal);
  const [walk, fire] = [await middleOf('#walk-stick'), await middleOf('#fire-stick')];
  const from = (await heroOf()).position;
  await press(0, { x: walk.x + 15, y: walk.y });
  await press(1, { x: fire.x, y: fire.y + 40 });
  const bolt = await until('a bolt', async () => (await admin(server, 'entities?type=bolt')).entities[0]);
  assert.ok(Math.abs(bolt.fields.facing - Math.PI / 2) < 0.1, 'it flies south');
  await screenshot(page, 'realm-fight');
  await lift(1);
  await press(1, await middleOf('#sneak'));
  await lift(1);
  await until('her to sneak', async () => !(await heroOf()).sneak_ready);
  await until('her to have walked', async () => (await heroOf()).position.x > from.x + 1);
  await lift(0);
});
