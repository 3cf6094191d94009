// The soak's servers and processes. Like an operator's supervisor, it replaces each process that ends.
import assert from 'node:assert/strict';
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { startPostgres } from '../../support/postgres.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { RedisCluster } from '../../support/redis_cluster.mjs';
import { askAdmin, freePort, start, until, withUrl } from '../../support/server.mjs';
import { WallClock } from '../../support/wall_clock.mjs';
import { eventually, say, Turns } from './run.mjs';

const COUNTS = { director: 2, node: 3, mirror: 2, keeper: 2 };
export const ROLES = Object.keys(COUNTS);

export class World {
  /** Each has a `role`, a `clock` and its present `process`. The first of each role is `spared`: it is never killed. */
  posts = [];
  crashes = 0;
  /** Faults that the world need not survive together take turns. */
  turns = new Turns();
  /** Rejects if a process ends for no good reason. */
  failure = new Promise((_, reject) => (this.fail = reject));

  async start(folder) {
    this.folder = folder;
    [this.redis, this.database] = await Promise.all([RedisCluster.start({ nodeTimeoutMs: 60000 }), startPostgres()]);
    this.data = scratchFolder();
    for (const role of ROLES)
      for (let number = 0; number < COUNTS[role]; number++) {
        const post = { role, name: `${role} ${number}`, spared: number === 0, clock: new WallClock(), port: await freePort() };
        post.data = this.posts.length ? scratchFolder() : this.data;
        if (role === 'director' && number) cpSync(join(this.data, 'keys.json'), join(post.data, 'keys.json'));
        post.clock.set(0);
        this.posts.push(post);
        this.launch(post);
        if (role === 'director') post.url = (await withUrl(post.process)).url;
        this.releaseKey ??= (await this.status()).release.release_key;
      }
    this.door = `http://127.0.0.1:${this.spared('mirror').port}`;
    await this.settled();
  }

  argumentsOf({ role, port }) {
    const [http, store] = [['--http', `127.0.0.1:${port}`], ['--store', this.database.url]];
    return {
      director: [this.folder, '--shards', '4', '--set', 'steering=false', ...http, ...store],
      node: ['--release-key', this.releaseKey],
      mirror: ['--cluster-key-file', join(this.data, 'keys.json'), ...http, '--udp', '127.0.0.1:0'],
      keeper: store,
    }[role];
  }

  launch(post) {
    const members = this.redis.members.map(({ port }) => `127.0.0.1:${port}`);
    const args = [post.role, ...this.argumentsOf(post), '--data', post.data, '--log', `${this.redis.url}?members=${members.slice(1)}`];
    const env = { ...post.clock.environment, FAKETIME_CACHE_DURATION: '1', ...(post.spared && { SOAK_SPARED: '1' }) };
    // Reading the clock's file at every call would cost more than the game does.
    delete env.FAKETIME_NO_CACHE;
    const process = (post.process = start(program, args, { env }));
    process.child.stderr.on('data', (bytes) => {
      for (const line of `${bytes}`.split('\n')) if (/^\S/.test(line)) say(`    ${post.name}: ${line}`);
    });
    process.ended.then(() => this.replace(post));
  }

  replace(post) {
    if (this.isStopping) return;
    const { child, errors, output } = post.process;
    const hasCrashed = errors().includes('a planted bug');
    this.crashes += hasCrashed;
    // One that starts while a server is down says so and ends, before it has joined the world.
    const couldNotStart = child.exitCode === 1 && /(Redis|PostgreSQL).*\n$/.test(errors());
    if (!post.spared && (child.signalCode === 'SIGKILL' || hasCrashed || couldNotStart)) setTimeout(() => this.isStopping || this.launch(post), 200);
    else this.fail(new Error(`${post.name} ended with ${child.exitCode ?? child.signalCode}:\n${output()}${errors().slice(-4000)}`));
  }

  async stop() {
    this.isStopping = true;
    await Promise.all(this.posts.map(({ process }) => process.stop('SIGKILL')));
    await Promise.all([this.redis?.stop('SIGKILL'), this.database?.stop('SIGQUIT')]);
  }

  all(role) {
    return this.posts.filter((post) => post.role === role);
  }

  spared(role) {
    return this.all(role)[0];
  }

  /** Gives its `post` and its `status`. */
  activeDirector() {
    const ifActive = async (post) => {
      const status = await askAdmin(post, 'admin/status');
      assert.equal(status.director, 'active');
      return { post, status };
    };
    return eventually('an active director', () => Promise.any(this.all('director').map(ifActive)));
  }

  async status() {
    return (await this.activeDirector()).status;
  }

  /** Calls a route under /v1, once. */
  async askOnce(path, body) {
    return askAdmin((await this.activeDirector()).post, path, body);
  }

  /** The same, until it succeeds. */
  async ask(path, body) {
    let refusal;
    const attempt = () => this.askOnce(path, body).catch((error) => void (refusal = error));
    return eventually(path, attempt).catch(() => assert.fail(`${path}: ${refusal?.message}`));
  }

  /** `throng admin`, once. Gives its result, or else says why not. */
  async command(...words) {
    const { post } = await this.activeDirector();
    const call = start(program, ['admin', ...words, '--url', post.url, '--data', this.data, '--json']);
    if ((await call.ended) === 0) return JSON.parse(call.output());
    return say(`    admin ${words[0]}: ${call.errors().trim().split('\n').at(-1)}`);
  }

  /** Whether the status lists this post's present process. */
  isListed({ role, process }, status) {
    return status[`${role}s`].some(({ pid }) => pid === process.child.pid);
  }

  /** Waits until every process is at work, and a save has shown that every stream is whole. */
  async settled() {
    let status;
    const isAtWork = async (post) => (post.role === 'director' ? askAdmin(post, 'admin/status') : this.isListed(post, status));
    await until('every process and shard', async () => {
      status = await this.status();
      return status.shards.every(({ state }) => state === 'running') && (await Promise.all(this.posts.map(isAtWork))).every(Boolean);
    }, 180).catch(() => assert.fail(`the world does not settle: ${JSON.stringify(status)}`));
    await this.ask('admin/save', {});
  }
}
