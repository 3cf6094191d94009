// What the TypeScript SDK spends on a snapshot of examples/siege, with all of its soldiers in view.
// Usage: node sdk.mjs [SOLDIERS]
import { cpSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client } from '../../tests/clients/typescript/sdk.mjs';
import { scratchFolder } from '../../tests/support/program.mjs';
import { metric, startWorld, until } from '../../tests/support/server.mjs';
import { WebSocket } from '../../tests/support/websocket.mjs';

globalThis.WebSocket = WebSocket;
const soldiers = Number(process.argv[2] ?? 5000);
const [SETTLE_SECONDS, SECONDS] = [3, 10];
const folder = scratchFolder();
cpSync('examples/siege', folder, { recursive: true });

class TimedClient extends Client {
  msByBeat = new Map();

  deliver(payload) {
    const beat = payload[3] + payload[4] * 256;
    const began = performance.now();
    super.deliver(payload);
    this.msByBeat.set(beat, (this.msByBeat.get(beat) ?? 0) + performance.now() - began);
  }
}

async function measure(bandwidth) {
  const world = await startWorld([folder, '--set', `soldiers=${soldiers}`, '--set', `bandwidth=${bandwidth}`]);
  const client = new TimedClient({ url: world.url, name: 'Timer' });
  await until('every soldier', () => client.all('soldier').length > soldiers);
  await sleep(SETTLE_SECONDS * 1000);
  client.msByBeat.clear();
  await sleep(SECONDS * 1000);
  const shed = await metric(world, 'throng_shed_ratio');
  const times = [...client.msByBeat.values()].sort((a, b) => a - b);
  client.close();
  await world.stop();
  const at = (share) => Number(times[Math.floor(times.length * share)].toPrecision(2));
  return { bandwidth, shed, snapshots: times.length, 'median ms': at(0.5), 'p95 ms': at(0.95) };
}

console.table([await measure(64000), await measure(1000000)]);
