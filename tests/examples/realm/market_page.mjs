// The example's mail, auction house and ranks, in a browser and on PostgreSQL.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { startPostgres } from '../../support/postgres.mjs';
import { admin, startWorld } from '../../support/server.mjs';

async function open(browser, server, name, options) {
  const page = await (await browser.newContext(options)).newPage();
  await page.goto(`${server.url}/?name=${name}`);
  await shows(page, '#own-name', name);
  return page;
}

test('a potion is sold, paid for by mail, and posted back', async (t) => {
  const [database, browser] = await Promise.all([startPostgres(), launchBrowser()]);
  const server = await startWorld(['--store', database.url]);
  t.after(async () => {
    await browser.close();
    await server.stop();
    await database.stop();
  });
  const ada = await open(browser, server, 'Ada', { viewport: { width: 1024, height: 600 } });
  const bo = await open(browser, server, 'Bo', { viewport: { width: 360, height: 640 }, hasTouch: true, isMobile: true });
  const account = await ada.evaluate(() => window.realm.account);
  await admin(server, 'events', { id: '1', account, type: 'killed', fields: { name: 'wolf', points: 7 } });
  await shows(ada, '#own-rank', 'You are #1 of 2');
  await screenshot(ada, 'realm-rank');

  await ada.click('#open-market');
  await ada.fill('#price', '4');
  await ada.click('#sell button');
  await shows(ada, '#lots li', '1 potion for 4 coins from AdaWithdraw');
  await admin(server, 'save', {});
  assert.equal(database.run('SELECT name, item_kind, item_count, price FROM world_realm__lot'), 'Ada|potion|1|4');

  await bo.getByRole('button', { name: 'Champions' }).tap();
  await bo.tap('#open-market');
  await shows(bo, '#lots li', 'Buy');
  await screenshot(bo, 'realm-market-phone');
  await bo.tap('#lots button');
  await shows(bo, '#wealth', '3 potions, 6 coins');
  await bo.tap('#post button');
  await shows(ada, '#mail-count', '2 waiting');
  await screenshot(ada, 'realm-market');
  for (const sender of ['The auction house', 'Bo']) await ada.locator('#parcels li', { hasText: sender }).getByRole('button').click();
  await shows(ada, '#wealth', '2 potions, 14 coins');
  await admin(server, 'save', {});
  assert.equal(database.run('SELECT count(*) FROM world_realm__lot UNION ALL SELECT count(*) FROM world_realm__letter'), '0\n0');
});
