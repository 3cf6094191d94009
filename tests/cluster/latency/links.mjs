// --latency, --jitter and --loss on real sockets. A busy machine can only add to what is checked.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng } from '../../support/program.mjs';
import { start, startRedis, startWorld, until } from '../../support/server.mjs';

const BAD_LINK = ['--latency', '150', '--jitter', '10', '--loss', '15'];

async function world(context, flags) {
  const server = await startWorld(flags);
  context.after(() => server.stop());
  return server;
}

/** Runs bots for longer and longer, until they have had time to play. */
async function assertBotsSuffer(url, flags) {
  for (let seconds = 4; ; seconds *= 2) {
    const crowd = ['--count', '20', '--for', `${seconds}`];
    const bots = start(program, ['bots', url, ...crowd, '--json', ...flags]);
    await bots.ended;
    const results = JSON.parse(bots.output());
    if (results.inputs_applied < 400 && seconds < 40) continue;
    assert.ok(results.input_latency_ms_p50 >= 150, bots.output());
    assert.ok(results.snapshots_per_second < 23.5, bots.output());
    return;
  }
}

test('bots have a bad link of their own', async (context) => {
  await assertBotsSuffer((await world(context)).url, BAD_LINK);
});

test('a world gives one to UDP players, from a mirror process too', async (context) => {
  const redis = await startRedis();
  const server = await startWorld([...BAD_LINK, '--log', redis.url]);
  context.after(() => server.stop().then(() => redis.stop()));
  await assertBotsSuffer(server.url, []);
});

test('over a bad WebSocket the SDK predicts every step rightly', async (context) => {
  const { url } = await world(context, [...BAD_LINK, '--shards', '4']);
  const client = await play(context, { url, name: 'Ada' });
  const hero = await until('the hero', () => client.get('hero', client.avatar));
  const began = hero.fields.position;
  const stride = 7 * client.tickSeconds;
  let steps = 0;
  const towards = (axis) => Math.sign(240 - client.predicted.position[axis]);
  client.predict(
    'steer',
    () => (++steps <= 50 ? { x: towards('x') * 0.6, y: towards('y') * 0.6 } : {}),
    (hero, { x, y }, move) => move({ x: x * stride, y: y * stride }),
  );
  const gapTo = ({ x, y }) => Math.hypot(hero.fields.position.x - x, hero.fields.position.y - y);
  await until('the server to agree', () => steps > 50 && gapTo(client.predicted.position) < 0.02);
  assert.ok(gapTo(began) > 0);
  assert.ok(client.latencyMs >= 150, `${client.latencyMs} ms`);
  assert.equal(client.corrections, 0);
});

test('an impossible link is refused', () => {
  const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', scratchFolder()];
  const { status, stderr } = throng(['run', ...places, '--for', '1', '--loss', '101']);
  assert.equal(status, 2);
  assert.match(stderr, /--loss is 101/);
});
