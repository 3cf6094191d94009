// A Nomad server and client. Start them only in a network namespace that has nothing but loopback:
// these settings keep them from reaching out, and the namespace makes sure.
import assert from 'node:assert/strict';
import { chmodSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { scratchFolder } from './program.mjs';
import { start, until } from './server.mjs';

export const nomadUrl = 'http://127.0.0.1:4646';

const common = `
  bind_addr = "127.0.0.1"
  disable_update_check = true
  disable_anonymous_signature = true
  advertise {
    http = "127.0.0.1"
    rpc  = "127.0.0.1"
    serf = "127.0.0.1"
  }
  consul {
    auto_advertise   = false
    server_auto_join = false
    client_auto_join = false
  }`;

const roles = {
  server: `
    server {
      enabled          = true
      bootstrap_expect = 1
    }`,
  client: `
    ports { http = 5646 }
    client {
      enabled           = true
      servers           = ["127.0.0.1:4647"]
      network_interface = "lo"
      cpu_total_compute = 4000
      options = {
        "fingerprint.denylist" = "env_aws,env_gce,env_azure,env_digitalocean,consul,vault"
        "driver.allowlist"     = "raw_exec"
      }
    }
    plugin "raw_exec" {
      config { enabled = true }
    }`,
};

export async function askNomad(path, options) {
  const response = await fetch(`${nomadUrl}/v1/${path}`, options);
  assert.equal(response.status, 200);
  return response.json();
}

/** Gives a function that stops its jobs, and then it. */
export async function startNomad(program) {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
  const folder = scratchFolder();
  chmodSync(folder, 0o777);
  const agents = [];
  const run = (role) => {
    const file = join(folder, `${role}.hcl`);
    writeFileSync(file, `data_dir = "${folder}/${role}"\n${common}\n${roles[role]}\n`);
    // As nobody, so that they leave cgroups alone.
    const options = { uid: 65534, gid: 65534, env: { PATH: process.env.PATH, CHECKPOINT_DISABLE: '1' } };
    agents.unshift(start(program, ['agent', '-config', file], options));
  };
  run('server');
  await until('the Nomad server', async () => (await askNomad('operator/keyring/keys')).length);
  run('client');
  await until('the Nomad client', async () => (await askNomad('nodes'))[0].Status === 'ready');
  return async () => {
    for (const { ID } of await askNomad('jobs')) await askNomad(`job/${ID}?purge=true`, { method: 'DELETE' });
    const isRunning = ({ ClientStatus }) => ClientStatus === 'running';
    await until('its jobs to end', async () => !(await askNomad('allocations')).some(isRunning));
    for (const agent of agents) await agent.stop();
  };
}
