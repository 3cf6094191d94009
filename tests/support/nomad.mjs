// A Nomad server and client. Start them only in a network namespace that has nothing but loopback:
// these settings keep them from reaching out, and the namespace makes sure.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { chmodSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { makeCertificate } from './certificate.mjs';
import { scratchFolder } from './program.mjs';
import { start, until } from './server.mjs';

// The client's agent, which wants TLS on both sides. The tests themselves ask the server's.
export const nomadUrl = 'https://127.0.0.1:5646';
const plainUrl = 'http://127.0.0.1:4646';
// As `nomad tls cert create` names an agent. No address is in its certificate.
const serverName = 'client.europe.nomad';
const rootToken = randomUUID();

// What docs/operating.md says that a director needs, and a look at one other tenant.
const rules = `
  namespace "games" { capabilities = ["submit-job", "list-jobs", "read-job"] }
  namespace "default" { capabilities = ["read-job"] }
  node { policy = "read" }`;

const common = `
  region = "europe"
  bind_addr = "127.0.0.1"
  disable_update_check = true
  disable_anonymous_signature = true
  acl { enabled = true }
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

const roles = (cert, key) => ({
  server: `
    server {
      enabled          = true
      bootstrap_expect = 1
    }`,
  client: `
    ports { http = 5646 }
    tls {
      http                = true
      verify_https_client = true
      ca_file             = "${cert}"
      cert_file           = "${cert}"
      key_file            = "${key}"
    }
    client {
      enabled           = true
      servers           = ["127.0.0.1:4647"]
      node_pool         = "play"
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
});

export async function askNomad(path, body, method = body ? 'POST' : 'GET') {
  const headers = { 'x-nomad-token': rootToken };
  const response = await fetch(`${plainUrl}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert.equal(response.status, 200, text);
  return text && JSON.parse(text);
}

/** Gives `env`, with which to run jobs in the namespace "games" and the pool "play", `stall(ms)` and `stop()`. */
export async function startNomad(program) {
  assert.deepEqual(Object.keys(networkInterfaces()), ['lo']);
  const folder = scratchFolder();
  chmodSync(folder, 0o777);
  const [cert, key] = Object.entries(makeCertificate(`DNS:${serverName}`)).map(([name, made]) => {
    writeFileSync(join(folder, name), readFileSync(made));
    return join(folder, name);
  });
  const agents = [];
  const run = (role) => {
    const file = join(folder, `${role}.hcl`);
    writeFileSync(file, `data_dir = "${folder}/${role}"\n${common}\n${roles(cert, key)[role]}\n`);
    // As nobody, so that they leave cgroups alone.
    const options = { uid: 65534, gid: 65534, env: { PATH: process.env.PATH, CHECKPOINT_DISABLE: '1' } };
    agents.unshift(start(program, ['agent', '-config', file], options));
  };
  run('server');
  await until('a leader', () => askNomad('status/leader'));
  await askNomad('acl/bootstrap', { BootstrapSecret: rootToken });
  await until('the Nomad server', async () => (await askNomad('operator/keyring/keys')).length);
  run('client');
  await until('the Nomad client', async () => (await askNomad('nodes'))[0].Status === 'ready');
  await askNomad('namespace/games', { Name: 'games' });
  await askNomad('acl/policy/director', { Name: 'director', Rules: rules });
  const { SecretID } = await askNomad('acl/token', { Type: 'client', Policies: ['director'] });
  const authorities = scratchFolder();
  cpSync(makeCertificate().cert, join(authorities, 'another.pem'));
  cpSync(cert, join(authorities, 'ours.pem'));
  const env = {
    NOMAD_TOKEN: SecretID, NOMAD_NAMESPACE: 'games', NOMAD_REGION: 'europe', NOMAD_TLS_SERVER_NAME: serverName,
    NOMAD_CAPATH: authorities, NOMAD_CLIENT_CERT: cert, NOMAD_CLIENT_KEY: key,
  };
  const stop = async () => {
    for (const { ID, Namespace } of await askNomad('jobs?namespace=*')) {
      await askNomad(`job/${ID}?purge=true&namespace=${Namespace}`, undefined, 'DELETE');
    }
    const isRunning = ({ ClientStatus }) => ClientStatus === 'running';
    await until('its jobs to end', async () => !(await askNomad('allocations?namespace=*')).some(isRunning));
    for (const agent of agents) await agent.stop();
  };
  const stall = async (milliseconds) => {
    agents[0].child.kill('SIGSTOP');
    await sleep(milliseconds);
    agents[0].child.kill('SIGCONT');
  };
  return { env, stall, stop };
}
