// A player of the example comes back: in a new tab, to a world that has changed, and after a ban.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { launchBrowser, screenshot, shows } from '../../support/browser.mjs';
import { admin, startWorld, until } from '../../support/server.mjs';

let server, browser, context;

async function open(query = '') {
  const page = await context.newPage();
  await page.goto(`${server.url}/${query}`);
  return page;
}

async function accountOf(page) {
  await shows(page, '#link', 'online');
  return page.evaluate(() => window.realm.account);
}

before(async () => {
  [server, browser] = await Promise.all([startWorld(['--set', 'grace_seconds=0']), launchBrowser()]);
  context = await browser.newContext({ viewport: { width: 1024, height: 600 } });
});

after(async () => {
  await browser.close();
  await server.stop();
});

test('closing the tab keeps the hero, and Champions remembers her', async () => {
  const first = await open('?name=Ada');
  const account = await accountOf(first);
  await admin(server, 'events', { id: '1', account, type: 'killed', fields: { name: 'wolf', points: 7 } });
  await shows(first, '#ranks li', 'Ada7');
  await first.close();
  await until('her to be stored', async () => !(await admin(server, `accounts/${account}`)).in_world);

  const second = await open();
  await screenshot(second, 'realm-welcome');
  await second.getByRole('button', { name: 'Continue as Ada' }).click();
  assert.equal(await accountOf(second), account);
  await shows(second, '#ranks li', 'Ada7');
  await second.close();
});

test('a second tab takes the hero over, and the first can take it back', async () => {
  const first = await open('?name=Bo');
  const account = await accountOf(first);
  const second = await open('?name=Bo');
  assert.equal(await accountOf(second), account);
  await shows(first, '#connection', 'joined from somewhere else');
  await first.click('#join-again');
  await shows(second, '#connection', 'joined from somewhere else');
  assert.equal(await accountOf(first), account);
  await Promise.all([first.close(), second.close()]);
});

test('a credential that is refused is kept until its player gives it up', async () => {
  const page = await open('?name=Cy');
  const account = await accountOf(page);
  const stored = () => page.evaluate(() => localStorage['realm credential of Cy']);
  const credential = await stored();
  const asAnotherWorld = (route) =>
    route.request().postDataJSON().credential === credential
      ? route.fulfill({ status: 401, json: { error: 'this credential is not from this world' } })
      : route.continue();
  await page.route('**/v1/join', asAnotherWorld);
  await page.reload();
  await shows(page, '#problem', 'does not know your saved hero Cy');
  assert.equal(await stored(), credential);
  await page.click('#begin-anew');
  assert.notEqual(await accountOf(page), account);
  assert.notEqual(await stored(), credential);
  await page.close();
});

test('a name that is too long is refused, and not cut', async () => {
  const page = await open(`?name=${'é'.repeat(35)}`);
  await shows(page, '#problem', 'That name is 3 characters too long.');
  await page.close();
});

test('a world that stalls is shown as stale, and a ban as a ban', async (t) => {
  const page = await open('?name=Di');
  const account = await accountOf(page);
  t.after(() => server.child.kill('SIGCONT'));
  server.child.kill('SIGSTOP');
  await shows(page, '#connection', 'The world is not answering');
  await shows(page, '#link', 'offline');
  await screenshot(page, 'realm-stale');
  server.child.kill('SIGCONT');
  await shows(page, '#link', 'online');

  await admin(server, 'ban', { account, reason: 'spam', seconds: 3600 });
  await shows(page, '#connection', /This account is banned until .* UTC: spam\./);
  await page.click('#join-again');
  await shows(page, '#problem', /This account is banned until .* UTC: spam\./);
  assert.ok(await page.locator('#begin-anew').isHidden());
});
