import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { program, scratchFolder, throngJson } from '../support/program.mjs';
import { start, withUrl } from '../support/server.mjs';

const review = (name, allocatedReplicas, replicas = allocatedReplicas) => ({
  request: { uid: 'c0ffee', name, namespace: 'games', status: { replicas, readyReplicas: 0, reservedReplicas: 0, allocatedReplicas, players: null } },
  response: null,
});

test('it answers as Agones expects, and keeps what it learned', async () => {
  const data = scratchFolder();
  const flags = ['--http', '127.0.0.1:0', '--data', data, '--min-replicas', '5', '--max-replicas', '300'];
  const server = await withUrl(start(program, ['forecast', 'serve', ...flags]));
  const key = () => readFileSync(join(data, 'webhook.key'), 'utf8');
  const adminKey = JSON.parse(readFileSync(join(data, 'keys.json'))).admin_key;
  async function post(body, path = `/v1/scale?key=${key()}`, headers = {}) {
    const answer = await fetch(`${server.url}${path}`, { method: 'POST', headers, body: JSON.stringify(body) });
    return { status: answer.status, ...(await answer.json()) };
  }
  try {
    assert.deepEqual((await post(review('empty', 0))).response, { uid: 'c0ffee', scale: true, replicas: 5 });
    assert.deepEqual((await post(review('full', 300))).response, { uid: 'c0ffee', scale: false, replicas: 300 });
    const { replicas } = (await post(review('arena', 40))).response;
    assert.ok(replicas >= 42 && replicas <= 80, `${replicas}`);
    for (const path of ['/v1/scale', '/scale', '/']) {
      assert.equal((await post(review('stranger', 9), path)).status, 401);
      assert.equal((await post(review('stranger', 9), `${path}?key=wrong`)).status, 401);
      assert.equal((await post(review('arena', 60), path, { authorization: `Bearer ${key()}` })).status, 200);
    }
    assert.notEqual(key(), adminKey);
    assert.equal((await post(review('arena', 60), `/v1/scale?key=${adminKey}`)).status, 200);
    assert.equal((await fetch(`${server.url}/healthz`)).status, 200);
    assert.ok(!server.errors().includes(key()));

    for (const bad of [{}, review('../arena', 1), review('arena', -1), review('arena', 'many'), undefined]) {
      const { status, error } = await post(bad);
      assert.equal(status, 400);
      assert.match(error, /FleetAutoscaleReview|Kubernetes names|from 0 to/);
    }
    assert.equal((await fetch(`${server.url}/v1/scale`)).status, 401);
    assert.match(await (await fetch(`${server.url}/v1/openapi.yaml`)).text(), /\/v1\/scale:/);
  } finally {
    assert.equal(await server.stop('SIGTERM'), 0, server.errors());
  }
  assert.deepEqual(readdirSync(join(data, 'fleets')).sort(), ['games_arena.model', 'games_empty.model', 'games_full.model']);
  const { forecast } = throngJson(['forecast', 'predict', '--model', join(data, 'fleets', 'games_arena.model')]);
  assert.equal(forecast[0].players, 60);
});
