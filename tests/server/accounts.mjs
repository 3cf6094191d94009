// Names, accounts, and what takes a key, in a world with no puzzles.
import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join as joinPath } from 'node:path';
import { test } from 'node:test';
import { ask, dial } from '../limits/servers.mjs';
import { play } from '../support/player.mjs';
import { scratchFolder } from '../support/program.mjs';
import { admin, startWorld } from '../support/server.mjs';

const KEPT_CREDENTIALS = [
  '1.d9bdb0f104a3aae272925ada846be16f832ad205fc09b89d95bae227754a7f3c.user.1041',
  '2.91866fc3a68237661b1cea31a445fdecd3d32e27e6f3adc7226181a51ff9ac12.QWRhLg==.1798700000000000.0.user.1041',
];

function withSampleKeys() {
  const folder = scratchFolder();
  cpSync('tests/formats/v1/keys.json', joinPath(folder, 'keys.json'));
  return folder;
}

const data = withSampleKeys();
const key = JSON.parse(readFileSync(joinPath(data, 'keys.json'))).admin_key;
const world = { ...(await startWorld(['bank', '--mirrors', '2', '--data', data])), data };
const { url } = world;
const port = Number(new URL(url).port);
const join = (body, options) => ask(world, 'POST /v1/join', { body, ...options });
/** The name in a credential that a backend vouched for. */
const nameIn = (credential) => Buffer.from(credential.split('.')[2], 'base64').toString();

test('a name must show, and leave the text around it alone', async () => {
  const blank = [' ', '\u00a0\u3000', '\u200b', ' \u200d\ufeff ', '\u3164', '\u2800', '\ufe0f', '\u{e0041}', '\u00ad'];
  for (const name of [...blank, '\u202e', 'Ada\u202enimda', 'A\u2067da', 'A\u2028da'])
    assert.equal((await join({ name })).status, 400, encodeURIComponent(name));
  for (const name of ['Ada L.', 'Zoe\u0308', 'عادل', 'می\u200cرود', '👩\u200d🚀', '❤\ufe0f', '李'])
    assert.equal((await join({ name })).status, 200, name);
});

test('the name that a backend vouched for holds, whatever the client says', async (t) => {
  const { credential } = await join({ name: 'Ada.', account: 'user.1041' }, { key });
  const other = withSampleKeys();
  const realm = { ...(await startWorld(['--data', other])), data: other };
  t.after(() => realm.stop());
  const client = await play(t, { url: realm.url, name: 'Administrator', credential });
  const seen = await admin(realm, 'accounts/user.1041');
  assert.equal(seen.avatar.fields.name, 'Ada.');
  assert.equal(nameIn(client.credential), 'Ada.');
  // Players keep these, so their forms are fixed.
  for (const kept of KEPT_CREDENTIALS) assert.equal((await join({ name: 'Ada', credential: kept })).account, 'user.1041');
  for (const forged of [credential.replace(btoa('Ada.'), btoa('Eve.')), credential.replace('2.', '1.')])
    assert.equal((await join({ name: 'Eve', credential: forged })).status, 401);
});

test('an account is found, whatever its text', async (t) => {
  await play(t, { url, name: 'Ada', credential: (await join({ name: 'Ada', account: 'ada' }, { key })).credential });
  for (const account of ['https://id.example/7', 'x/../ada', 'a+b c%41?#&=', '..']) {
    const { avatar } = await play(t, { url, name: 'Bo', credential: (await join({ name: 'Bo', account }, { key })).credential });
    const encoded = encodeURIComponent(account);
    for (const path of [`/${encoded}`, `?account=${encoded}`, ...(account.includes('/') ? [`/${account}`] : [])]) {
      const answer = await dial({ port }, `GET /v1/admin/accounts${path} HTTP/1.0\r\nAuthorization: Bearer ${key}\r\n\r\n`).closed;
      const found = JSON.parse(answer.split('\r\n\r\n')[1]);
      assert.deepEqual([found.account, `${found.avatar?.id}`], [account, `${avatar}`], path);
    }
  }
});

test('metrics take the admin key, on mirrors too', async () => {
  for (const { http } of (await admin(world, 'status')).mirrors) {
    const statuses = [undefined, '', 'wrong', key].map(async (each) => (await ask({ url: `http://${http}` }, 'GET /metrics', { key: each })).status);
    assert.deepEqual(await Promise.all(statuses), [401, 401, 401, 200]);
  }
});

test('a world with no puzzles has no puzzle routes', async () => {
  for (const route of ['POST /v1/puzzles/tokens', 'GET /v1/puzzles/stock', 'GET /puzzles/play'])
    assert.ok([404, 405].includes((await ask(world, route, { key })).status), route);
});

test('a POST is answered that follows hard on a bodiless answer', async () => {
  const post = (connection) => `POST /v1/join HTTP/1.1\r\nConnection: ${connection}\r\nContent-Length: 12\r\n\r\n{"name":"A"}`;
  const preflight = 'OPTIONS /v1/join HTTP/1.1\r\n\r\n';
  const answers = await dial({ port }, `${preflight + post('keep-alive')}HEAD /v1/ping HTTP/1.1\r\n\r\n${post('close')}`).closed;
  assert.equal(answers.match(/HTTP\/1.1 200 /g).length, 4);
  assert.equal(answers.match(/connect_token/g).length, 2);
});

test('it stops', async () => assert.equal(await world.stop(), 0, world.errors()));
