// The Design page in Chromium.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { scratchFolder } from '../../support/program.mjs';
import { PHONE, drag, middleOf, open, shows } from './browser.mjs';
import { CARD_ONE, FOURTEEN_BALLS, KEY, ONE_MOVE, TWO_MOVES, call, design, serve } from './service.mjs';

const openDraft = (t, server, draft, options) => open(t, `${server.url}/design#${draft}&key=${KEY}`, options);

test('edit, step, save, search, and pass the draft to a colleague', async (t) => {
  const server = await serve(t, scratchFolder());
  const page = await open(t, `${server.url}/design`);
  await page.fill('#key', KEY);
  await page.keyboard.press('Enter');
  await shows(page, '#verdict', 'Solvable in 4 moves');
  await shows(page, '#stage .breaks');
  assert.deepEqual([await page.locator('#stage .arrow').count(), await page.locator('#stage .breaks').count()], [1, 7]);
  await page.click('#forward');
  await shows(page, '#stage [data-cell=e2]');
  await page.click('#back');

  await page.mouse.click(...(await middleOf(page, 'e1')));
  await shows(page, '#verdict', 'Not solvable');
  await shows(page, '#stage .mends');
  await page.mouse.click(...(await middleOf(page, 'e1')));
  await page.mouse.click(...(await middleOf(page, 'e2')));
  await shows(page, '#verdict', 'Solvable in 2 moves');
  await page.fill('#name', '<i>Mine</i>');
  await page.click('#save');
  await shows(page, '#notice', 'Saved at level 2');
  await page.fill('[name=text]', 'nothing');
  await shows(page, '#designed', 'No puzzle matches');
  await page.fill('[name=text]', 'mine');
  assert.equal(await page.inputValue('.entry input'), '<i>Mine</i>');

  assert.ok(!page.url().includes(KEY));
  const colleague = await open(t, `${page.url()}&key=${KEY}`);
  await shows(colleague, '#detail', 'In the catalog at level 2');
  await colleague.goto(`${server.url}/design#kind=fling&board=${FOURTEEN_BALLS}`);
  await shows(colleague, '#verdict', 'Solvable in 13 moves');
  await shows(colleague, '#metrics', '57,750');
});

test('a puzzle is tried, saved, linked, renamed and retired, on a phone', async (t) => {
  const server = await serve(t, scratchFolder());
  const page = await openDraft(t, server, `board=${CARD_ONE}`, PHONE);
  await page.click('#try');
  await drag(page, ['e5-e2', 'e2-d2', 'd2-d3', 'd3-c3'], 5, '#trial-stage');
  await shows(page, '#trial-message', 'Solved in 4 moves');
  await page.click('text=Close');
  await page.fill('#name', 'Première');
  await page.click('#save');
  await shows(page, '.entry', 'Nobody has had it yet');
  await page.fill('#name', 'Left over');
  await page.click('#save');
  await shows(page, '#notice', 'It was there already, as “Première”');

  await page.click('#share');
  await shows(page, '#notice', '/puzzles/play?id=');
  const player = await open(t, (await page.textContent('#notice')).match(/http\S+/)[0]);
  await shows(player, '#title', 'Première');
  await player.click('#give-up');
  await shows(player, '#message', 'Not solved');
  await page.fill('[name=text]', 'PREMIERE');
  await shows(page, '.entry', 'Played 1 time, solved 0 of 1');
  assert.ok((await page.evaluate(() => document.body.scrollWidth)) <= 360);

  await page.fill('.entry input', 'Second');
  await page.click('.entry >> text=Rename');
  await shows(page, '#detail', 'as “Second”');
  await page.click('.entry >> text=Retire');
  await shows(page, '.entry', 'Restore');
  await player.reload();
  await shows(player, '#message', 'has been retired');
});

test("packs are put in order, and a day's puzzle is set", async (t) => {
  const server = await serve(t, scratchFolder());
  await design(server, { Short: ONE_MOVE, Middle: TWO_MOVES });
  const page = await openDraft(t, server, 'kind=lunar');
  for (const [index, name, pack] of [[0, 'Middle', 'Steps'], [1, 'Short', 'STEPS']]) {
    await page.locator('.entry .card').nth(index).click();
    await shows(page, '#detail', name);
    await page.fill('#pack', pack);
    await page.click('text=Add to pack');
    await shows(page, '#packs', `${index + 1}. ${name}`);
  }
  await page.fill('#pack', ' ');
  await page.click('text=Add to pack');
  await shows(page, '#notice', 'needs a name');
  await page.locator('#packs [aria-label=Earlier]').last().click();
  await shows(page, '#packs', '1. Short');
  assert.equal((await call(server, 'next', { player: 'ada', pack: 'Steps' })).name, 'Short');
  await page.click("text=Make it that day's");
  await shows(page, '#days', 'Short');
  assert.equal((await call(server, 'next', { player: 'ada', daily: true })).name, 'Short');
});

test('arrows, shades and metrics heed caps', async (t) => {
  const server = await serve(t, scratchFolder());
  const draft = { kind: 'lunar', board: 'o..../....o/...../o..o./....X', caps: 'd4=0' };
  const page = await openDraft(t, server, new URLSearchParams(draft));
  await shows(page, '#verdict', 'Not solvable');
  await shows(page, '#stage .mends');
  assert.equal(await page.locator('#stage :is(.arrow, .breaks, .harder, .easier)').count(), 0);
  assert.equal(await page.locator('#metrics div', { hasText: /^length/ }).textContent(), 'length–');
  const promised = await page.locator('#stage .corner').first().textContent();
  const { x, y, width, height } = await page.locator('#stage .mends').first().boundingBox();
  await page.mouse.click(x + width / 2, y + height / 2);
  await shows(page, '#verdict', `Solvable in ${promised} move`);
});

test('a draft outlives a reload and the buttons of the kinds', async (t) => {
  const server = await serve(t, scratchFolder());
  const page = await openDraft(t, server, 'kind=lunar');
  await shows(page, '#verdict', 'Solvable');
  await page.click('#clear');
  await page.mouse.click(...(await middleOf(page, 'b1')));
  const isKept = async () => assert.equal(await page.inputValue('#text'), '.o.../...../...../...../.....');
  await page.reload();
  await shows(page, '#detail', 'no X');
  await isKept();
  await page.click('text=Lunar Lockout');
  await isKept();

  await page.click('text=Fling!');
  await shows(page, '#verdict', 'Solvable in 4 moves');
  await page.locator('#stage .harder').first().click({ force: true });
  await shows(page, '#verdict', 'Solvable in 5 moves');
  await page.click('text=Lunar Lockout');
  await isKept();
});
