// A Redis Cluster of three masters on loopback.
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { scratchFolder } from './program.mjs';
import { freePort, startRedis, until } from './server.mjs';

export class RedisCluster {
  /** With `replicas` for each master. `tls` is a certificate's files, which every member and client then uses. */
  static async start({ replicas = 1, tls, nodeTimeoutMs = 2000 } = {}) {
    const cluster = new RedisCluster();
    cluster.tls = tls;
    cluster.nodeTimeoutMs = nodeTimeoutMs;
    cluster.members = [];
    for (let count = 0; count < 3 * (1 + replicas); count++) {
      cluster.members.push({ port: await freePort(), busPort: await freePort(), folder: scratchFolder() });
      await cluster.revive(cluster.members.at(-1));
    }
    const places = cluster.members.map(({ port }) => `127.0.0.1:${port}`);
    await cluster.ask(cluster.members[0], '--cluster', 'create', ...places, '--cluster-replicas', replicas, '--cluster-yes');
    await cluster.whole();
    cluster.url = tls ? `rediss://${places[0]}?ca=${tls.cert}&cert=${tls.cert}&key=${tls.key}` : `redis://${places[0]}`;
    return cluster;
  }

  /** Starts a member, or starts it again, empty. Its `process` is what `start` gives. */
  async revive(member) {
    const settings = {
      dir: member.folder,
      'cluster-enabled': 'yes',
      'cluster-port': member.busPort,
      'cluster-node-timeout': this.nodeTimeoutMs,
      'cluster-require-full-coverage': 'no',
      'repl-diskless-sync-delay': 0,
      'repl-diskless-load': 'swapdb',
      'repl-ping-replica-period': 1,
      ...(this.tls && { port: 0, 'tls-port': member.port, 'tls-cluster': 'yes', 'tls-replication': 'yes' }),
      ...(this.tls && { 'tls-cert-file': this.tls.cert, 'tls-key-file': this.tls.key, 'tls-ca-cert-file': this.tls.cert }),
    };
    const flags = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, `${value}`]);
    member.process = await startRedis({ port: member.port, flags });
  }

  async ask({ port }, ...words) {
    const secure = this.tls ? ['--tls', '--cacert', this.tls.cert, '--cert', this.tls.cert, '--key', this.tls.key] : [];
    return (await promisify(execFile)('redis-cli', ['-p', `${port}`, ...secure, ...words.map(String)])).stdout.trim();
  }

  /** Waits until every member is up, and every replica is in step. */
  whole() {
    const isWell = async (member) =>
      /cluster_state:ok/.test(await this.ask(member, 'cluster', 'info')) &&
      !/fail/.test(await this.ask(member, 'cluster', 'nodes')) &&
      /role:master|master_link_status:up/.test(await this.ask(member, 'info', 'replication'));
    return until('a whole cluster', async () => (await Promise.all(this.members.map(isWell))).every(Boolean) && (await this.masters()).length === 3);
  }

  async masters() {
    const roles = await Promise.all(this.members.map((member) => this.ask(member, 'role').catch(() => '')));
    return this.members.filter((_, index) => roles[index].startsWith('master'));
  }

  /** The master that has a shard's stream, or with 0 the director's. Adds `key` and `slot`. */
  holderOf(shard) {
    return until(`stream ${shard}`, async () => {
      for (const member of await this.masters()) {
        const [key] = (await this.ask(member, 'keys', `throng:*:stream:${shard}{*`)).split('\n');
        if (key) return { member, key, slot: await this.ask(member, 'cluster', 'keyslot', key) };
      }
      return undefined;
    });
  }

  /** Moves the slot of a shard's stream to the next master, as `redis-cli --cluster reshard` does. Awaits `between` after each step. */
  async moveStream(shard, between = () => {}) {
    const { member: from, slot } = await this.holderOf(shard);
    const masters = await this.masters();
    const to = masters[(masters.indexOf(from) + 1) % masters.length];
    const [fromId, toId] = await Promise.all([from, to].map((member) => this.ask(member, 'cluster', 'myid')));
    await this.ask(to, 'cluster', 'setslot', slot, 'importing', fromId);
    await this.ask(from, 'cluster', 'setslot', slot, 'migrating', toId);
    await between();
    const keys = (await this.ask(from, 'cluster', 'getkeysinslot', slot, 100)).split('\n');
    await this.ask(from, 'migrate', '127.0.0.1', to.port, '', 0, 5000, 'keys', ...keys);
    await between();
    for (const member of new Set([to, from, ...masters])) await this.ask(member, 'cluster', 'setslot', slot, 'node', toId);
  }

  stop(signal) {
    return Promise.all(this.members.map(({ process }) => process.stop(signal)));
  }
}
