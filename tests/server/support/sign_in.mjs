// Signing in by OpenID Connect, with a provider on loopback.
import assert from 'node:assert/strict';
import { constants, createHmac, generateKeyPairSync, sign } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { Account } from '../../clients/typescript/sdk.mjs';
import { scratchFolder, throng } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { Inn, refusal } from './inn.mjs';

const encode = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const now = () => Math.floor(Date.now() / 1000);
const rsa = (modulusLength = 2048) => generateKeyPairSync('rsa', { modulusLength });

class Provider {
  keys = { rsa: rsa(), ec: generateKeyPairSync('ec', { namedCurve: 'P-256' }), weak: rsa(1024) };
  fetches = 0;

  async start(t) {
    const server = createServer(({ url }, response) => response.end(JSON.stringify(this.answer(url)))).listen(0, '127.0.0.1');
    t.after(() => server.close().closeAllConnections());
    await once(server, 'listening');
    this.issuer = `http://127.0.0.1:${server.address().port}/realm`;
    return this;
  }

  answer(path) {
    if (path === '/realm/.well-known/openid-configuration') return { issuer: this.issuer, jwks_uri: `${this.issuer}/keys` };
    this.fetches++;
    return { keys: Object.entries(this.keys).map(([kid, { publicKey }]) => ({ ...publicKey.export({ format: 'jwk' }), kid })) };
  }

  token(claims = {}, { kid = 'rsa', alg = 'RS256', ...more } = {}, { privateKey } = this.keys[kid]) {
    const body = `${encode({ alg, kid, ...more })}.${encode({ iss: this.issuer, aud: 'game', sub: 'ada', iat: now(), exp: now() + 600, ...claims })}`;
    const padding = alg === 'PS256' ? { padding: constants.RSA_PKCS1_PSS_PADDING, saltLength: 32 } : {};
    return `${body}.${sign('sha256', Buffer.from(body), { key: privateKey, dsaEncoding: 'ieee-p1363', ...padding }).toString('base64url')}`;
  }
}

test('a provider on loopback', async (t) => {
  const provider = await new Provider().start(t);
  const inn = await new Inn(t, { sign_in: { corp: { issuer: provider.issuer, audience: ['game', 'app'], roles: 'access.roles' } } }).start();
  const signIn = (token) => inn.ask('POST sign-in', { id_token: token }, null);
  await until('its keys', async () => (await signIn(provider.token())).status === 200);

  await t.test('its token joins, with its roles', async () => {
    const ada = await inn.join({ name: 'Ada', idToken: provider.token({ access: { roles: ['moderator'] } }) });
    assert.equal(ada.account, 'corp:ada');
    await inn.account('corp:ada', (it) => it.avatar.fields.is_moderator && it.seen && !it.guest);
    for (const token of [provider.token({}, { kid: 'ec', alg: 'ES256' }), provider.token({ aud: ['app', 'x'], azp: 'app' }, { alg: 'PS256' })])
      assert.equal((await signIn(token)).account, 'corp:ada');
    await inn.account('corp:ada', (it) => (ada.send('order', { word: 'look' }), !it.avatar.fields.is_moderator));
    assert.match((await signIn(provider.token({ sub: 'x'.repeat(255) }))).account, /^corp#[\da-f]{64}$/);
  });

  await t.test('a token that is not good is refused, with the cause', async () => {
    const [head, body, signature] = provider.token().split('.');
    const hmac = `${encode({ alg: 'HS256', kid: 'rsa' })}.${body}`;
    const secret = provider.keys.rsa.publicKey.export({ type: 'spki', format: 'pem' });
    for (const [token, cause] of [
      ['', /no JWT/],
      ['a.b.c', /no JWT/],
      [`${encode([])}.${body}.${signature}`, /no JWT/],
      [`${head}.${body}.`, /signature|no JWT/],
      [`${head}.${provider.token({ sub: 'eve' }).split('.')[1]}.${signature}`, /signature/],
      [provider.token({}, {}, rsa()), /signature/],
      [provider.token({}, { kid: 'weak' }), /signature/],
      [`${encode({ alg: 'none' })}.${body}.AAAA`, /RSA or ECDSA/],
      [`${hmac}.${createHmac('sha256', secret).update(hmac).digest('base64url')}`, /RSA or ECDSA/],
      [provider.token({}, { crit: ['x'] }), /crit/],
      [provider.token({ iss: `${provider.issuer}/` }), /issuer/],
      [provider.token({ aud: 'other' }), /audience/],
      [provider.token({ aud: ['game', 'other'], azp: 'other' }), /audience/],
      [provider.token({ exp: now() - 120 }), /expired/],
      [provider.token({ exp: undefined }), /needs/],
      [provider.token({ sub: '' }), /needs/],
      [provider.token({ nbf: now() + 3600 }), /not valid yet/],
    ]) {
      const { status, error } = await signIn(token);
      assert.match(error, cause);
      assert.equal(status, 401, error);
    }
  });

  await t.test('a guest is linked, and keeps their avatar', async () => {
    const guest = await inn.join({ name: 'Bo' });
    const account = await Account.signIn({ url: inn.url, credential: guest.credential });
    await assert.rejects(account.link(provider.token()), { status: 409, message: /account of its own/ });
    await inn.get('POST admin/ban', { account: 'corp:outlaw' });
    await assert.rejects(account.link(provider.token({ sub: 'outlaw' })), { status: 409 });
    await signIn(provider.token({ sub: 'bo' }));
    for (let turn = 0; turn < 2; turn++) await account.link(provider.token({ sub: 'bo' }));
    await assert.rejects(account.link(provider.token({ sub: 'second' })), { status: 409 });
    const old = provider.token({ sub: 'bo', iat: now() - 10 });
    const linked = await inn.join({ name: 'Bo', idToken: old });
    assert.deepEqual([linked.account, linked.avatar], [guest.account, guest.avatar]);
    await inn.account(guest.account, (it) => !it.guest && it.sign_ins[0] === 'corp:bo');

    inn.command('revoke', guest.account);
    assert.match(await refusal(linked), /revoked/);
    assert.equal((await signIn(old)).status, 401);
    assert.equal((await signIn(provider.token({ sub: 'bo' }))).account, guest.account);
    inn.command('erase', guest.account);
    await inn.account(guest.account, (it) => !it.erasing);
    assert.equal((await signIn(provider.token({ sub: 'bo' }))).account, 'corp:bo');
  });

  await t.test('a new key is fetched, and unknown ones do not flood the provider', async () => {
    const [before, began] = [provider.fetches, Date.now()];
    const stale = provider.token();
    for (let turn = 0; turn < 50; turn++) assert.equal((await signIn(provider.token({}, { kid: `unknown ${turn}` }, provider.keys.rsa))).status, 503);
    provider.keys = { next: rsa() };
    await until('the new key', async () => (await signIn(provider.token({}, { kid: 'next' }))).status === 200);
    assert.ok(provider.fetches - before <= 2 + (Date.now() - began) / 5000);
    assert.notEqual((await signIn(stale)).status, 200);
  });
  await inn.stop();
});

test('a mistake under accounts names its cause', () => {
  for (const [accounts, cause] of [
    ['{sign_in: {corp: {issuer: "ftp://127.0.0.1", audience: a}}}', /issuer of corp.*https/],
    ['{sign_in: {corp: {issuer: "https://127.0.0.1"}}}', /'audience'/],
    ['{character: 3}', /characters/],
    ['{characters: 0}', /characters/],
  ]) {
    const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
    const { status, stderr } = throng(['run', 'inn', ...places, '--for', '1', '--set', `accounts=${accounts}`]);
    assert.match(stderr, cause);
    assert.equal(status, 2);
  }
});
