// Characters, the support desk and keys with a role, as a studio's staff meet them.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { Account, Client } from '../../clients/typescript/sdk.mjs';
import { ask } from '../../limits/servers.mjs';
import { scratchFolder } from '../../support/program.mjs';
import { until } from '../../support/server.mjs';
import { Inn, refusal } from './inn.mjs';

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

function dial(t, options) {
  const client = new Client(options);
  t.after(() => client.close());
  return client;
}

test('an account has several characters, and plays one at a time', async (t) => {
  const inn = await new Inn(t, { characters: 2, unique_names: true }, ['--mirrors', '2', '--shards', '2']).start();
  const mine = await Account.signIn({ url: inn.url });
  const [ada, bo] = [await mine.createCharacter('Ada Lé'), await mine.createCharacter('Bo')];
  await assert.rejects(mine.createCharacter('Cy'), { status: 409, message: /may have 2 characters/ });
  const other = await Account.signIn({ url: inn.url });
  for (const name of ['ada le', ' ADA  LÉ', 'Ada\u200b Le\u0301', 'Ｂｏ'])
    await assert.rejects(other.createCharacter(name), { status: 409, message: /is taken/ }, name);
  assert.equal((await inn.ask('POST join', { name: 'bo' }, null)).status, 409);
  const rivals = await Promise.all([1, 2, 3].map(() => inn.ask('POST join', { name: 'Dee' }, null)));
  assert.deepEqual(rivals.map(({ status }) => status).sort(), [200, 409, 409]);

  // What is for one character waits while another plays.
  await inn.give('for-bo', mine.id, 7, bo.character);
  await assert.rejects(inn.give('for-none', mine.id, 7, 9), /no character 9/);
  await inn.give('for-any', mine.id, 100);
  const first = await inn.join({ name: 'Impostor', credential: mine.credential, character: ada.character });
  const { avatar } = await inn.account(mine.id, (it) => it.avatar.fields.gold === 100);
  assert.deepEqual([avatar.fields.name, avatar.fields.number, avatar.account], ['Ada Lé', 1, mine.id]);

  const mirror = await inn.mirror();
  assert.match((await ask({ url: mirror }, 'POST /v1/join', { body: { name: 'Bo' } })).error, /join at the director/);
  const second = await inn.join({ url: mirror, name: 'Impostor', credential: bo.credential });
  assert.match(await refusal(first), /somewhere else/);
  const now = await inn.account(mine.id, (it) => it.playing === 2 && it.avatar.fields.gold === 7);
  assert.deepEqual([now.avatar.fields.name, second.character], ['Bo', 2]);
  assert.notEqual(now.avatar.id, avatar.id);
  assert.equal((await inn.get('GET admin/entities?type=lodger')).entities.length, 1);

  await inn.stop();
  await inn.start();
  await inn.join({ credential: ada.credential });
  await inn.account(mine.id, (it) => it.playing === 1 && it.avatar.id === avatar.id && it.avatar.fields.gold === 100);
  await inn.account(mine.id, (it) => it.avatar.fields.gold === 7, 2);

  inn.command('ban', mine.id, '--for', '1h', '--reason', 'spam');
  assert.match(await refusal(dial(t, { url: await inn.mirror(), credential: bo.credential })), /banned until .*: spam/);
  await assert.rejects(Account.signIn({ url: inn.url, credential: mine.credential }), { status: 403 });
  inn.command('unban', mine.id);

  // A deleted character goes even while it plays. Its name is free, and its number is not.
  const again = await Account.signIn({ url: inn.url, credential: mine.credential });
  const last = await inn.join({ credential: bo.credential });
  await again.deleteCharacter(bo.character);
  assert.match(await refusal(last), /no such character/);
  assert.equal((await inn.told(1, 0)).avatar, now.avatar.id);
  assert.match(await refusal(dial(t, { url: await inn.mirror(), credential: bo.credential })), /no such character/);
  assert.equal((await again.createCharacter('Bo')).character, 3);
  await inn.join({ credential: again.credential });
  await inn.account(mine.id, (it) => it.playing === 3 && it.avatar.fields.gold === 0);
  await inn.stop();
});

test('roles and entitlements reach the game, and credentials can be revoked', async (t) => {
  const inn = await new Inn(t, {}, ['--mirrors', '2']).start();
  const url = await inn.mirror();
  assert.equal((await inn.ask('POST join', { name: 'Eve', roles: ['moderator'] }, null)).status, 401);
  assert.equal((await inn.ask('POST join', { name: 'Eve', account: 'eve', roles: ['a\nmoderator'] })).status, 400);
  const ada = await inn.play('ada', 'Ada', { roles: ['moderator'], entitlements: ['passport', 'compass'] });
  const grants = (wanted) => inn.account('ada', ({ avatar: { fields } }) => (ada.send('order', { word: 'look' }), same([fields.is_moderator, fields.has_pass], wanted)));
  const { fields } = (await inn.account('ada', (it) => it.avatar)).avatar;
  assert.deepEqual([fields.is_moderator, fields.has_pass], [true, false]);
  inn.command('grant', 'ada', '--roles', '', '--entitlements', 'hat, pass');
  await grants([false, true]);

  // A credential holds no role, so an old one brings none back.
  const stolen = ada.credential;
  await inn.sendAway('ada');
  const thief = await inn.join({ url, credential: stolen });
  await inn.account('ada', ({ avatar: { fields } }) => same([fields.visits, fields.is_moderator, fields.has_pass], [2, false, true]));
  inn.command('revoke', 'ada');
  assert.match(await refusal(thief), /revoked/);
  assert.equal((await inn.ask('POST join', { credential: thief.credential }, null)).status, 401);
  assert.match(await refusal(dial(t, { url, credential: stolen })), /revoked/);

  // Nor does it take over the avatar of whoever has signed in since.
  const owner = await inn.play('ada', 'Ada');
  assert.match(await refusal(dial(t, { url, credential: stolen })), /revoked/);
  assert.equal(owner.state, 'playing');
  await inn.stop();
});

test('a search finds each account once, by id or by any part of a name', async (t) => {
  const inn = await new Inn(t, { characters: 3 }).start();
  const names = { a: ['Banana', 'Anna'], b: ['Hannah'], c: ['ÅNGSTRÖM', '李小龙'], an: ['Dan'], d: ['100%_\\'], e: ['a'.repeat(64)] };
  for (const [account, list] of Object.entries(names)) for (const name of list) await inn.get('POST characters/create', { account, name });
  await until('the last name', async () => (await inn.search('aaa')).length);
  const cases = { an: 'a an b c', ANNA: 'a b', strom: 'c', 小: 'c', '%': 'd', _: 'd', a: 'a an b c e', b: 'a b', zz: '', '\u200b': '', '': 'a an b c d e' };
  for (const [text, wanted] of Object.entries(cases))
    for (const limit of [1, 2, 50]) assert.equal((await inn.search(text, limit)).join(' '), wanted, `${text} by ${limit}`);
  await inn.get('POST characters/delete', { account: 'a', character: 2 });
  assert.deepEqual(await inn.search('anna'), ['b']);
  assert.match(inn.commandWith(inn.key, 'accounts', 'strö').stdout, /c +no +no .* ÅNGSTRÖM, 李小龙/);
  assert.equal((await inn.ask('GET admin/accounts?limit=0')).status, 400);
  await inn.stop();
});

test('a key does what its role allows, and what it does is recorded', async (t) => {
  const inn = await new Inn(t).start();
  const [read, support, operate] = ['read', 'support', 'operate'].map((role) => inn.command('keys', '--add', `the ${role}`, '--role', role).key);
  assert.equal((await inn.ask('POST admin/keys', { name: 'the read', role: 'operate' })).status, 409);
  assert.equal((await inn.ask('POST admin/keys', { name: 'boss', role: 'admin' })).status, 400);
  for (const [route, body, ...wanted] of [
    ['GET admin/accounts/ada', undefined, 200, 200, 200],
    ['GET admin/export?account=ada', undefined, 403, 200, 200],
    ['POST admin/ban', { account: 'ada', reason: 'rude' }, 403, 200, 200],
    ['POST admin/grant', { account: 'ada', roles: ['moderator'] }, 403, 403, 200],
    ['POST admin/split', { shard: 2, author: 'somebody else' }, 403, 403, 200],
    ['POST admin/keys', { name: 'mine', role: 'operate' }, 403, 403, 403],
    ['POST admin/files', {}, 403, 403, 403],
    ['POST admin/deploy', {}, 403, 403, 403],
    ['POST admin/rollback', {}, 403, 403, 400],
    ['POST join', { name: 'Ada', account: 'ada' }, 401, 401, 401],
  ])
    for (const [index, key] of [read, support, operate].entries()) assert.equal((await inn.ask(route, body, key)).status, wanted[index], route);
  assert.match(inn.commandWith(read, 'kick', 'ada').stderr, /'the read' has the role read, and this takes support/);
  assert.equal((await inn.get('GET admin/steering')).actions[0].author, 'the operate');

  // What waits can be seen and cancelled, and then stays cancelled.
  for (const gold of [1, 20]) assert.equal(inn.commandWith(support, 'send', 'bo', 'gift', `{"gold": ${gold}}`, '--id', `gift-${gold}`).status, 0);
  const { waiting } = inn.command('waiting', 'bo');
  assert.deepEqual(waiting.map(({ id, fields }) => [id, fields.gold]), [['gift-1', 1], ['gift-20', 20]]);
  assert.equal((await inn.ask('POST admin/waiting/cancel', { account: 'ada', number: waiting[0].number })).status, 404);
  inn.command('waiting', 'bo', '--cancel', `${waiting[0].number}`);
  assert.equal((await inn.give('gift-1', 'bo', 1)).state, 'cancelled');
  await inn.play('bo', 'Bo');
  await inn.account('bo', (it) => it.avatar.fields.gold === 20);

  const backup = join(scratchFolder(), 'backup');
  inn.copy('backup', backup);
  inn.command('keys', '--revoke', 'the support');
  assert.equal((await inn.ask('GET admin/status', undefined, support)).status, 401);
  await inn.process.stop('SIGKILL');
  await until('the store to be free', () => inn.copy('restore', backup));
  await inn.start();
  assert.deepEqual(await Promise.all([read, support].map(async (key) => (await inn.ask('GET admin/status', undefined, key)).status)), [200, 401]);
  const did = (...filter) => inn.command('record', ...filter).actions.map(({ key, action }) => `${key}: ${action}`);
  assert.deepEqual(did('--limit', '1'), ['admin: keys/revoke']);
  assert.deepEqual(did('--by', 'the operate'), ['split', 'grant', 'ban', 'export'].map((action) => `the operate: ${action}`));
  assert.deepEqual(did('--account', 'ada', '--by', 'the support'), ['the support: ban', 'the support: export']);
  assert.ok(!JSON.stringify(inn.command('record')).includes(read));
  await inn.stop();
});

test('an account is exported and erased, and stays erased after a restore', async (t) => {
  const inn = await new Inn(t, { characters: 2 }, ['--set', 'services={puzzles: /v1/puzzles/game}']).start();
  const account = 'ada@example.com';
  await inn.play('bystander', 'Bystander');
  await inn.play(account, 'Adalberta');
  await inn.get('POST characters/create', { account, name: 'Lovelacia' });
  await inn.give('gift-1', account, 5);
  await inn.account(account, (it) => it.avatar.fields.gold === 5);
  const crasher = await inn.play(account, 'Lovelacia');
  crasher.send('order', { word: 'ask' });
  await until('the request', () => inn.command('export', account).requests.length);
  crasher.send('order', { word: 'crash' });
  await inn.give('gift-2', account, 9, 1);
  for (const player of [account, 'bystander']) await until('a puzzle', () => inn.get('POST puzzles/next', { player }));
  const held = await until('the fault', () => [inn.command('export', account)].find(({ faults }) => faults.length));
  assert.deepEqual(held.characters.map(({ name, avatar, descendants }) => [name, avatar.fields.gold, descendants.length]), [['Adalberta', 5, 1], ['Lovelacia', 0, 1]]);
  assert.deepEqual([held.waiting[0].id, held.delivered, held.requests[0].fields, held.puzzles[0].attempts.length], ['gift-2', ['gift-1'], { gold: 3 }, 1]);
  assert.deepEqual(held.rows.signature.map(({ name }) => name).sort(), ['Adalberta', 'Lovelacia']);

  const tokenOf = async (player) => (await inn.get('POST puzzles/tokens', { player })).token;
  const puzzleStatus = async (token) => (await inn.ask('POST puzzles/next', {}, token)).status;
  const [puzzleToken, cheat] = [await tokenOf(account), await tokenOf('cheat')];
  inn.command('ban', 'cheat');
  assert.deepEqual([await puzzleStatus(puzzleToken), await puzzleStatus(cheat)], [200, 403]);
  inn.command('unban', 'cheat');
  assert.equal(await puzzleStatus(cheat), 200);
  inn.command('revoke', 'cheat');
  assert.deepEqual([await puzzleStatus(cheat), await puzzleStatus(await tokenOf('cheat'))], [401, 200]);

  const online = await inn.play(account, 'Lovelacia');
  const backup = join(scratchFolder(), 'backup');
  await inn.get('POST admin/save', {});
  inn.copy('backup', backup);
  assert.equal((await inn.get(`DELETE admin/accounts/${encodeURIComponent(account)}`)).found, true);
  assert.match(await refusal(online), /erased/);

  async function assertErased(world) {
    await world.account(account, (it) => it.erased && !it.erasing && !it.made);
    await world.told(2, 1);
    assert.equal((await world.ask('POST puzzles/next', {}, puzzleToken)).status, 401);
    const left = world.command('export', account);
    for (const part of ['characters', 'waiting', 'delivered', 'requests', 'faults', 'puzzles']) assert.deepEqual(left[part], [], part);
    assert.equal((await world.ask('POST join', { credential: online.credential }, null)).status, 401);
    const kept = world.command('export', 'bystander');
    assert.deepEqual([left.rows.signature ?? [], kept.rows.signature.length, kept.puzzles.length], [[], 1, 1]);
    assert.deepEqual(await world.search('a'), ['bystander']);
  }
  await assertErased(inn);
  assert.ok(inn.command('record', '--account', account).actions.some(({ action, account: label }) => action === 'erase' && label !== account));
  const erasures = join(scratchFolder(), 'erasures.json');
  writeFileSync(erasures, JSON.stringify(inn.command('erasures')));

  await inn.stop();
  inn.copy('restore', backup);
  await assertErased(await inn.start());

  // It may come back, as somebody new, whom an old list leaves alone.
  await inn.play(account, 'Newcomer');
  inn.command('erasures', '--again', erasures);
  await inn.account(account, (it) => it.avatar.fields.gold === 0 && it.characters.length === 1 && !it.erasing);
  await inn.stop();

  // A new store knows of no erasure until it is told.
  const spare = new Inn(t, inn.accounts, inn.flags);
  spare.copy('restore', backup);
  await (await spare.start()).account(account, (it) => it.characters.length === 2);
  spare.command('erasures', '--again', erasures);
  await assertErased(spare);
  await spare.stop();
});

test('no table names an erased account, even if the world is killed meanwhile or the game crashes at the news', async (t) => {
  const inn = await new Inn(t).start();
  await inn.play('cursed-id', 'Cursed-id');
  await inn.play('secret-id', 'Secretname');
  await inn.give('gift', 'secret-id', 5);
  await inn.account('secret-id', (it) => it.avatar.fields.gold === 5 && it.characters.length);
  inn.ask('DELETE admin/accounts/secret-id').catch(() => {});
  await inn.account('secret-id', (it) => it.erased);
  await inn.process.stop('SIGKILL');
  await inn.start();
  assert.equal(inn.command('erase', 'cursed-id').found, true);
  await until('both calls to be kept', () => inn.command('faults').faults.filter(({ state }) => state === 'kept').length === 2);
  await inn.told(1, 1);
  assert.deepEqual([inn.command('erase', 'nobody').found, await inn.search('')], [false, []]);
  await inn.told(1, 2);
  inn.command('erase', 'blessed');
  await inn.told(1, 3);
  inn.command('faults', '--retry', 'all');
  await inn.told(2, 4);
  inn.command('erase', 'last');
  await inn.told(2, 5);
  await inn.get('POST admin/save', {});
  await inn.stop();
  const backup = join(scratchFolder(), 'backup');
  inn.copy('backup', backup);
  assert.equal(/.{0,80}(secretname|cursed-id).{0,80}/is.exec(readFileSync(backup, 'latin1'))?.[0].replace(/[^ -~]/g, '.'), undefined);
});

test("no row of the save that had an erased avatar's earlier states stays", async (t) => {
  const inn = await new Inn(t).start();
  async function chains() {
    await inn.get('POST admin/save', {});
    const backup = join(scratchFolder(), 'backup');
    inn.copy('backup', backup);
    const list = 'import sqlite3, sys; print([row[0] for row in sqlite3.connect(sys.argv[1]).execute("SELECT chain FROM world_save_rows")])';
    return JSON.parse(execFileSync('python3', ['-c', list, backup]));
  }
  await inn.play('secret-id', 'Secretname');
  const before = await chains();
  inn.command('erase', 'secret-id');
  await inn.told(1, 1);
  assert.deepEqual((await chains()).filter((chain) => before.includes(chain)), []);
  await inn.stop();
});

test('guests expire, unless they play or are known', async (t) => {
  const inn = await new Inn(t, { guest_days: 1 / 86400 }).start();
  const [idle, playing, adopted] = await Promise.all(['Idle', 'Playing', 'Adopted'].map((name) => inn.join({ name })));
  await inn.play('member', 'Member');
  await inn.get('POST sign-in', { account: adopted.account });
  for (const account of ['member', adopted.account, idle.account]) await inn.sendAway(account);
  assert.equal((await inn.told(1, 1)).account, idle.account);
  assert.deepEqual(await inn.search(''), ['member', playing.account, adopted.account].sort());
  assert.notEqual((await inn.join({ name: 'Idle', credential: idle.credential })).avatar, idle.avatar);
  await inn.stop();
});

test("the first release's accounts have one character, with its name", async (t) => {
  const realm = new Inn(t, { characters: 2, unique_names: true }, ['--set', 'steering=false', '--set', 'save_seconds=0.3']);
  const sample = scratchFolder();
  cpSync('tests/examples/realm/first-release', sample, { recursive: true });
  cpSync(join(sample, 'keys.json'), join(realm.data, 'keys.json'));
  realm.copy('restore', join(sample, 'world.db'));
  await realm.start('realm');
  const [account] = await until('an account', async () => [await realm.search('')].find((found) => found.length));
  await realm.get('POST admin/kick', { account });
  await realm.get('POST admin/save', {});
  const { characters, avatar } = await realm.account(account, (it) => it.characters[0].name);
  assert.deepEqual(characters.map(({ character, name }) => [character, name]), [[1, avatar.fields.name]]);
  assert.equal((await realm.ask('POST join', { name: avatar.fields.name }, null)).status, 409);
  assert.equal(`${(await realm.play(account, 'Other')).avatar}`, avatar.id);
  await realm.stop();
});
