import assert from 'node:assert/strict';
import { chmodSync, cpSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { makeCertificate } from '../../support/certificate.mjs';
import { isolated } from '../../support/isolated.mjs';
import { askNomad, nomadUrl, startNomad } from '../../support/nomad.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { admin, startRedis, start, until, withUrl } from '../../support/server.mjs';
import { census, hasGrown, limits, sendBots } from './flash.mjs';

/** Copies of the program, Nomad and a world, where Nomad's user can read them. */
function install() {
  const folder = scratchFolder();
  chmodSync(folder, 0o755);
  const copy = (from, name) => (cpSync(from, join(folder, name), { recursive: true, dereference: true }), join(folder, name));
  const built = dirname(program);
  return {
    throng: copy(program, 'throng'),
    nomad: copy(join(built, 'nomad/bin/nomad'), 'nomad'),
    game: copy(join(built, 'worlds/ledger'), 'ledger'),
  };
}

async function flashCrowd(t) {
  const { throng, nomad, game } = install();
  const cluster = await startNomad(nomad);
  const redis = await startRedis();
  const pool = `kind: nomad, url: "${nomadUrl}", node_pool: play, capacity: 8, cpu_mhz: 300, memory_mb: 128, startup_seconds: 5`;
  const hosters = `{broken: {${pool}, price: 1, program: /bin/false}, sound: {${pool}, price: 2, program: ${throng}}}`;
  const data = scratchFolder();
  const direct = async (changes) => {
    const env = { ...process.env, ...cluster.env, ...changes };
    const flags = ['--http', '127.0.0.1:7300', '--data', data, '--set', `steering={${limits}, hosters: ${hosters}}`];
    return { ...(await withUrl(start(program, ['director', game, '--log', redis.url, ...flags], { env }))), data };
  };
  let world = await direct({ NOMAD_TOKEN: '' });
  t.after(async () => {
    await world.stop('SIGKILL');
    await cluster.stop();
    await redis.stop();
  });
  const jobs = async () => (await askNomad('jobs?namespace=games')).map(({ ID }) => ID).sort();

  await until('a refusal', () => /GET \/v1\/jobs: .*Permission denied/.test(world.errors()));
  const slips = [
    [{ NOMAD_TLS_SERVER_NAME: 'server.europe.nomad' }, /certificate/],
    [{ NOMAD_CACERT: makeCertificate().cert }, /certificate/],
    [{ NOMAD_REGION: 'mars', NOMAD_CACERT: cluster.env.NOMAD_CLIENT_CERT, NOMAD_CAPATH: '' }, /No path to region/],
  ];
  for (const [changes, complaint] of slips) {
    await world.stop('SIGKILL');
    world = await direct(changes);
    await until(`${complaint}`, () => complaint.test(world.errors()));
  }
  await world.stop('SIGKILL');
  world = await direct();
  await census(world, ({ hosted }) => hosted.filter(({ state }) => state === 'serving').length === 2);
  assert.match(world.errors(), /nothing from broken .* its task failed/);
  await cluster.stall(3500); // Longer than a director leaves between its calls.
  const regularsLeave = sendBots(t, world, 10);
  await census(world, ({ players }) => players === 10);
  const crowdLeaves = sendBots(t, world, 90);
  const grown = await census(world, hasGrown);
  const serving = grown.hosted.filter(({ state }) => state === 'serving');
  assert.ok(serving.every(({ hoster }) => hoster === 'sound'));

  await world.stop('SIGKILL');
  world = await direct();
  const adopted = await census(world, hasGrown);
  assert.ok(serving.every(({ id }) => adopted.hosted.some((each) => each.id === id)));

  await crowdLeaves();
  await census(world, ({ players, zones, hosted }) => players === 10 && zones === 1 && hosted.length === 2);
  await until('no job without a server', async () => (await jobs()).length === 2);
  await until('one mirror', async () => (await admin(world, 'status')).mirrors.length === 1);
  await regularsLeave();

  // Nomad replaces an allocation that it stops, as in a drain, under the same job.
  const [moved] = await jobs();
  const [{ ID }] = await askNomad(`job/${moved}/allocations?namespace=games`);
  await askNomad(`allocation/${ID}/stop?namespace=games`, {});
  await until('the moved job to go', async () => !(await jobs()).includes(moved));
  await census(world, ({ hosted }) => hosted.filter(({ state }) => state === 'serving').length === 2);

  const task = { Name: 'idle', Driver: 'raw_exec', Config: { command: '/bin/sleep', args: ['600'] }, Resources: { CPU: 1800 } };
  await askNomad('jobs', { Job: { ID: 'tenant', NodePool: 'play', TaskGroups: [{ Name: 'idle', Tasks: [task] }] } });
  await until('another tenant to take the room', async () => (await admin(world, 'steering')).hosters.at(-1).offer === 0);
}

isolated(() => test('Nomad jobs follow a crowd, past a broken hoster, a stall, a killed director and a drain', flashCrowd));
