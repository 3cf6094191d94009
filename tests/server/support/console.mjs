// The console's support pages, in a browser.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { Inn, refusal } from './inn.mjs';

const NAME = '<img src=x onerror=alert(1)>';

test('the admin makes a key, and support helps a player with it, on a phone', async (t) => {
  const inn = await new Inn(t, { characters: 3 }).start();
  const browser = await launchBrowser();
  t.after(() => browser.close());
  const problems = [];
  async function open(key, viewport) {
    const page = await (await browser.newContext({ viewport })).newPage();
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('dialog', (dialog) => (dialog.type() === 'confirm' ? dialog.accept() : problems.push(dialog.message())));
    await page.goto(`${inn.url}/console#key=${key}`);
    return page;
  }
  const press = (page, name) => page.getByRole('button', { name, exact: true }).click();
  const follow = (page, name) => page.getByRole('link', { name }).first().click();
  const account = 'user/1041?#&+';
  const ada = await inn.play(account, 'Ada Lovelace', { entitlements: ['pass'] });
  await inn.get('POST characters/create', { account, name: NAME });
  await inn.join({ name: 'Adalbert' });

  const admin = await open(inn.key, { width: 1280, height: 900 });
  await follow(admin, 'Keys');
  await admin.getByLabel('Holder').fill('Maria');
  await admin.getByLabel('Role').selectOption('support');
  await press(admin, 'Make a key');
  const key = await admin.locator('.secret').textContent();
  await screenshot(admin, 'desk-keys');

  const page = await open(key, { width: 390, height: 844 });
  const fits = async () => assert.ok(await page.evaluate('document.documentElement.scrollWidth <= innerWidth'));
  await follow(page, 'Players');
  assert.equal(await page.getByRole('link', { name: 'Keys' }).count(), 0);
  await page.getByRole('searchbox').fill(' ADA ');
  await press(page, 'Search');
  await page.waitForURL(/search=ADA/);
  await shows(page, '#desk a', 'Adalbert');
  await screenshot(page, 'desk-search-phone');
  await fits();
  await follow(page, `Ada Lovelace, ${NAME}`);
  await shows(page, '#desk a', 'Ada Lovelace · playing');

  await page.getByLabel('Event').selectOption('gift');
  await page.getByLabel('gold').fill('250');
  await press(page, 'Send');
  await inn.account(account, (it) => it.avatar.fields.gold === 250);
  await shows(page, '#desk td', 'gold: 250');

  await page.getByLabel('Event').selectOption('parcel');
  await page.getByLabel(/^For/).selectOption('2');
  await page.getByLabel('note').fill('é'.repeat(30));
  await page.getByLabel('metal').selectOption('silver');
  await page.getByLabel('fragile').check();
  await page.getByLabel('serial').fill('18446744073709551615');
  await page.getByLabel('y', { exact: true }).fill('1.5');
  await press(page, 'Add to weights');
  await page.getByLabel('item').fill('7');
  await press(page, 'Send');
  await shows(page, '.problem', /note is 60 bytes/);
  await screenshot(page, 'desk-account-phone', { fullPage: true });
  await fits();
  await page.getByLabel('note').fill('Sorry!');
  await press(page, 'Send');
  await shows(page, '#desk button', 'Cancel');
  const fields = { note: 'Sorry!', metal: 'silver', fragile: true, serial: '18446744073709551615', where: { x: 0, y: 1.5, z: 0 }, weights: [7] };
  assert.deepEqual(inn.command('waiting', account).waiting[0].fields, fields);
  await admin.goto(page.url());
  await shows(admin, '#desk button', 'Cancel');
  await screenshot(admin, 'desk-account', { fullPage: true });
  await press(page, 'Cancel');
  await shows(page, '#desk p', 'Nothing waits.');

  await page.getByLabel('Reason').fill('Spam');
  await press(page, 'Ban');
  assert.match(await refusal(ada), /banned until .*: Spam/);
  await press(page, 'Lift the ban');
  await shows(page, '#desk td', 'unban');

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export all that is held')]);
  assert.equal(JSON.parse(readFileSync(await download.path())).characters[0].avatar.fields.gold, 250);
  await follow(admin, 'Record');
  await shows(admin, '#desk tr', /Maria\s*export/);
  await screenshot(admin, 'desk-record');
  await page.getByLabel('Type "erase"').fill('erase');
  await press(page, 'Erase for good');
  await inn.told(1, 1);
  await shows(page, '#desk .pill', /erased/i);

  await follow(admin, 'Keys');
  await press(admin, 'Revoke');
  await shows(page, '#sign-in');
  assert.equal(await page.locator('#desk *').count(), 0);
  assert.deepEqual(problems, []);
});
