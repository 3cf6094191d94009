// Both clients against a real world: one that leaves on hearing an event does not hear it again.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { program } from '../../support/program.mjs';
import { startWorld, until } from '../../support/server.mjs';
import { WebSocket } from '../../support/websocket.mjs';
import { Client } from '../typescript/sdk.mjs';

globalThis.WebSocket = WebSocket;

async function visitInC(url, number, credential) {
  const response = await fetch(`${url}/v1/join`, { method: 'POST', body: JSON.stringify({ name: 'Ada', credential }) });
  const admission = await response.json();
  const args = [admission.connect_token, `${number}`];
  const heard = execFileSync(join(dirname(program), 'hear_once'), args, { encoding: 'utf8', timeout: 60000 });
  return { heard: Number(heard), credential: admission.credential };
}

async function visitInTypeScript(url, number, credential) {
  const client = new Client({ url, name: 'Ada', credential });
  let heard;
  client.onState((state) => state === 'playing' && client.send('pay', { to: client.avatar, number }));
  client.onEvent('receipt', (receipt) => {
    heard ??= receipt.number;
    client.close();
  });
  await until('a receipt', () => heard);
  return { heard, credential: client.credential };
}

for (const visit of [visitInC, visitInTypeScript]) {
  test(visit.name, async (t) => {
    const world = await startWorld(['ledger']);
    t.after(() => world.stop());
    let last = {};
    for (const number of [1, 2, 3]) {
      last = await visit(world.url, number, last.credential);
      assert.equal(last.heard, number);
    }
  });
}
