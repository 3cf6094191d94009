// Keeper processes, which save their shares of a world beside the director.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { test } from 'node:test';
import { scratchFolder } from '../../support/program.mjs';
import { Cluster, Ring } from './cluster.mjs';

test('a save that keepers share is whole, also after one is killed', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  const keepers = [cluster.add('keeper'), cluster.add('keeper')];
  await cluster.settled({ keepers: 2 });
  const ring = await Ring.start(t, cluster.url);
  await ring.audit();
  await keepers[0].stop('SIGKILL');
  await ring.audit();
  ring.paying = false;
  cluster.admin('save');
  assert.equal((await cluster.settled({ keepers: 1 })).saving.problem, null);

  const others = cluster.processes.filter((each) => each !== cluster.redis);
  await Promise.all(others.map((each) => each.stop('SIGKILL')));
  cluster.world.push('--from-save');
  cluster.director = await cluster.addDirector(new URL(cluster.url).port);
  cluster.add('node');
  cluster.add('mirror');
  await cluster.settled({ nodes: 1, keepers: 0 });
  ring.paying = true;
  await ring.audit();
});

test('a keeper refuses a copy of the store, and a folder with none', async (t) => {
  const cluster = await Cluster.start(t, { nodes: 1 });
  cluster.admin('save');
  const copy = scratchFolder();
  cpSync(cluster.data, copy, { recursive: true });
  for (const [data, cause] of [[copy, /not the store that the director of 'ledger' uses/], [scratchFolder(), /start the director first/]]) {
    const keeper = cluster.add('keeper', '--data', data);
    assert.equal(await keeper.ended, 2);
    assert.match(keeper.errors(), cause);
  }
  assert.deepEqual((await cluster.status()).keepers, []);
});
