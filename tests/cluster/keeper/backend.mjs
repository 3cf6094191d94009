// What a studio's backend can do, and what it can be asked.
import assert from 'node:assert/strict';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { play } from '../../support/player.mjs';
import { freePort, until } from '../../support/server.mjs';
import { Bank } from './bank.mjs';

test('an avatar outlives its player, and events wait for it', async (t) => {
  const bank = await new Bank(t).start();
  assert.deepEqual(await bank.give('1', 'Zoë/1', 5), { status: 200, id: '1', repeated: false });
  assert.equal((await bank.give('1', 'Zoë/1', 5)).repeated, true);
  assert.equal((await bank.give('1', 'Zoë/1', 6)).status, 409);
  const first = await bank.play('Zoë/1');
  const { avatar, descendants } = await bank.gold('Zoë/1', 5);
  assert.deepEqual([avatar.id, avatar.connected], [`${first.avatar}`, true]);
  assert.deepEqual(avatar.children, [descendants[0].id]);
  first.close();
  const away = await bank.account('Zoë/1', (found) => !found.in_world && found.avatar);
  assert.equal(away.avatar.fields.gold, 5);
  await bank.give('2', 'Zoë/1', 7);

  const second = await bank.play('Zoë/1');
  const back = await bank.gold('Zoë/1', 12);
  assert.deepEqual([back.avatar.id, back.avatar.fields.visits], [avatar.id, 2]);
  assert.deepEqual(back.descendants, descendants);

  second.send('order', { word: 'die' });
  await bank.account('Zoë/1', (found) => found.status === 200 && !found.avatar);
  await bank.ask('admin/save', {});
  await bank.play('Zoë/1');
  assert.notEqual((await bank.gold('Zoë/1', 0)).avatar.id, avatar.id);
});

test('entities are read by id, name and type, a page at a time', async (t) => {
  const bank = await new Bank(t).start('--shards', '2', '--set', 'statues=25');
  const ids = await until('every statue', async () => {
    const found = [];
    for (let after = '0'; after; ) {
      const page = await bank.ask(`admin/entities?type=statue&limit=10&after=${after}`);
      found.push(...page.entities.map(({ id }) => id));
      after = page.next;
    }
    return found.length === 25 && found;
  });
  assert.equal(new Set(ids).size, 25);
  assert.equal((await bank.ask(`admin/entities/${ids[0]}`)).type, 'statue');
  await bank.ask('admin/events', { id: 'a', name: 'teller', type: 'gift', fields: { gold: 3 } });
  const teller = async () => (await bank.ask('admin/entities?name=teller')).entities[0];
  await until('the gift', async () => (await teller()).fields.gold === 3);

  const event = { id: 'b', account: 'x', type: 'gift' };
  for (const [path, body, status, message] of [
    ['events', { ...event, type: 'gifts' }, 400, /did you mean 'gift'/],
    ['events', { ...event, fields: { gold: -1 } }, 400, /gift.gold must be a whole number from 0/],
    ['events', { ...event, feilds: {} }, 400, /did you mean 'fields'/],
    ['events', { ...event, id: undefined }, 400, /'id' must be/],
    ['events', { ...event, entity: '5' }, 400, /give one of/],
    ['events', { id: 'b', entity: '1', type: 'gift' }, 404, /no such entity/],
    ['entities?type=statu', undefined, 400, /did you mean 'statue'/],
    ['entities?limit=5000', undefined, 400, /1 to 1000/],
    ['entities/1', undefined, 404, /no entity/],
    ['ban', { account: 'x', seconds: 'long' }, 400, /'seconds' must be/],
  ]) {
    const answer = await bank.ask(`admin/${path}`, body);
    assert.equal(answer.status, status, path);
    assert.match(answer.error, message);
    assert.equal((await bank.ask(`admin/${path}`, body, 'wrong')).status, 401);
  }
});

test('a kick ends one visit, and a ban all of them', async (t) => {
  const bank = await new Bank(t).start();
  const { credential } = await bank.ask('join', { name: 'Bo', account: 'bo' });
  const refusal = async (client) => {
    await until('a refusal', () => client.state === 'refused');
    return client.reason;
  };
  const first = await bank.play('bo');
  await bank.account('bo', (found) => found.in_world);
  assert.equal((await bank.ask('admin/kick', { account: 'bo', reason: 'cool off' })).kicked, true);
  assert.equal(await refusal(first), 'cool off');

  const second = await play(t, { url: bank.process.url, name: 'Bo', credential });
  await bank.account('bo', (found) => found.in_world);
  await bank.ask('admin/ban', { account: 'bo', reason: 'cheating' });
  assert.equal(await refusal(second), 'this account is banned: cheating');
  await bank.process.stop();
  await bank.start();
  const { ban } = await bank.account('bo', (found) => found.ban);
  assert.deepEqual(ban, { reason: 'cheating', until: null });
  assert.deepEqual(await bank.ask('join', { name: 'Bo', credential }), {
    status: 403,
    error: 'this account is banned: cheating',
  });
  await bank.ask('admin/unban', { account: 'bo' });
  const third = await bank.play('bo');
  assert.equal(third.avatar, first.avatar);

  await bank.account('bo', (found) => found.in_world);
  await bank.ask('admin/ban', { account: 'bo', reason: 'x'.repeat(200), seconds: 1e10 });
  assert.match(await refusal(third), /^this account is banned until \d{4}-\d\d-\d\d \d\d:\d\d UTC: x{200}$/);
});

test('a request is repeated until it is answered, across a crash', async (t) => {
  const port = await freePort();
  const bank = new Bank(t, ['--set', `services={mint: "http://127.0.0.1:${port}/mint"}`]);
  const heard = [];
  let answer = [503, ''];
  const service = createServer(async (request, response) => {
    const body = await text(request);
    const signature = createHmac('sha256', bank.key).update(body).digest('hex');
    assert.equal(request.headers['throng-signature'], `sha256=${signature}`);
    assert.equal(request.headers.authorization, undefined);
    heard.push(JSON.parse(body));
    response.writeHead(answer[0]).end(answer[1]);
  }).listen(port, '127.0.0.1');
  await once(service, 'listening');
  t.after(() => (service.close(), service.closeAllConnections()));

  await bank.start();
  await bank.give('1', 'cy', 10);
  const first = await bank.play('cy');
  await bank.gold('cy', 10);
  first.send('order', { word: 'withdraw' });
  await until('the complaint', () => /service mint: .*status 503/.test(bank.process.errors()));
  await bank.ask('admin/save', {});
  await bank.process.stop('SIGKILL');
  first.close();

  answer = [200, JSON.stringify({ type: 'answer', fields: { gold: 100 } })];
  const second = await (await bank.start()).play('cy');
  await bank.gold('cy', 107);
  const expected = { type: 'withdraw', fields: { gold: 3 }, from: `${first.avatar}`, account: 'cy' };
  for (const each of heard) assert.deepEqual(each, { ...expected, id: heard[0].id });

  answer = [422, ''];
  second.send('order', { word: 'withdraw' });
  const { avatar } = await bank.account('cy', (found) => found.avatar.fields.answers === 2);
  assert.equal(avatar.fields.gold, 107);
});
