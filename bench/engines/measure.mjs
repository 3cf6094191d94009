// measure.mjs [ENTITIES] [SECONDS]: each client in turn plays a real world over UDP, at 60 frames a
// second, among entities that all move and turn in every tick.
import assert from 'node:assert/strict';
import { copyOfTour } from '../../tests/clients/tour/scenario.mjs';
import * as engines from '../../tests/support/engines.mjs';
import { isolated } from '../../tests/support/isolated.mjs';
import { startWorld } from '../../tests/support/server.mjs';

const [entities = '1000', seconds = '8'] = process.argv.slice(2);

async function measure(name, call) {
  const lines = (await engines.finish([...call, seconds])).output().trim().split('\n');
  const whole = lines.map((line) => line.split(' ').map(Number)).filter(([, count]) => count > entities);
  assert.ok(whole.length > 20, `${name} did not see them all`);
  // The first frames spawn the nodes, and compile the code.
  const times = whole.slice(whole.length >> 2).map(([, , microseconds]) => microseconds).sort((a, b) => a - b);
  const at = (share) => (times[Math.floor(times.length * share)] / 1000).toFixed(3);
  console.log(`${name.padEnd(16)} median ${at(0.5)} ms   p95 ${at(0.95)} ms   ${times.length} snapshots`);
}

isolated(async () => {
  const project = engines.godotProject(engines.built.addons);
  await engines.importProject(project);
  const dotnet = await engines.buildForDotnet(engines.built.unity);
  const mono = await engines.buildForMono(engines.built.unity);
  const world = await startWorld([copyOfTour(), '--set', `pigeons=${entities}`, '--set', 'bandwidth=10000000']);
  const admission = await (await fetch(`${world.url}/v1/join`, { method: 'POST', body: '{"name": "C"}' })).json();
  await measure('C', ['build/bench/engines/bench_engines', admission.connect_token]);
  await measure('C# on .NET', [...dotnet, 'measure', world.url]);
  await measure('C# on Mono', [...mono, 'measure', world.url]);
  for (const node of ['Node2D', 'Node3D'])
    await measure(`Godot, ${node}`, [...engines.godotScript(project, 'measure.gd'), node, world.url]);
  await world.stop();
});
