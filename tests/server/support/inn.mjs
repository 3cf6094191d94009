// The inn as real processes. With $INN_POSTGRES, each has a database of its own on that server.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ask } from '../../limits/servers.mjs';
import { play } from '../../support/player.mjs';
import { program, scratchFolder, throng, throngJson } from '../../support/program.mjs';
import { start, until, withUrl } from '../../support/server.mjs';

let databases = 0;

function storeFlags() {
  const server = process.env.INN_POSTGRES;
  if (!server) return [];
  const name = `inn${++databases}`;
  execFileSync('/usr/lib/postgresql/15/bin/psql', ['-Xc', `CREATE DATABASE ${name}`, server]);
  return ['--store', server.replace(/postgres$/, name)];
}

export class Inn {
  data = scratchFolder();
  store = storeFlags();

  /** `accounts` is that key of world.yaml. */
  constructor(test, accounts = {}, flags = []) {
    Object.assign(this, { test, accounts, flags });
    test.after(() => this.process?.stop('SIGKILL'));
  }

  async start(world = 'inn') {
    const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', this.data, ...this.store];
    this.process = await withUrl(start(program, ['run', world, ...places, '--set', `accounts=${JSON.stringify(this.accounts)}`, ...this.flags]));
    this.url = this.process.url;
    this.key = JSON.parse(readFileSync(join(this.data, 'keys.json'))).admin_key;
    await until('the store', async () => (await this.ask('GET admin/keys')).status === 200);
    return this;
  }

  async stop() {
    assert.equal(await this.process.stop(), 0, this.process.errors());
  }

  /** `route` is like 'GET admin/keys'. Gives the status and the answer. A null key sends none. */
  ask(route, body, key = this.key) {
    return ask(this, route.replace(' ', ' /v1/'), { body, key: key ?? undefined, headers: body && { 'content-length': Buffer.byteLength(JSON.stringify(body)) } });
  }

  /** The same, and expects success. */
  async get(route, body, key) {
    const answer = await this.ask(route, body, key);
    assert.equal(answer.status, 200, `${route}: ${answer.text}`);
    return JSON.parse(answer.text);
  }

  /** Runs `throng admin`, and gives its JSON. */
  command(...words) {
    return throngJson(['admin', ...words, '--url', this.url, '--data', this.data]);
  }

  /** The same with any key, and as people see it. */
  commandWith(key, ...words) {
    return throng(['admin', ...words, '--url', this.url], { env: { ...process.env, THRONG_ADMIN_KEY: key } });
  }

  copy(action, file) {
    return throngJson(['admin', action, file, '--data', this.data, ...this.store]);
  }

  /** Plays as an account that the backend vouches for. */
  async play(account, name, more = {}) {
    const { credential } = await this.get('POST join', { account, name, ...more });
    return this.join({ name, credential });
  }

  join(options) {
    return play(this.test, { url: this.url, ...options });
  }

  /** Waits until the account satisfies `holds`, and gives it. */
  account(account, holds = () => true, character = '') {
    return until(`${account}: ${holds}`, async () => {
      const found = await this.get(`GET admin/accounts/${encodeURIComponent(account)}?character=${character}`);
      return holds(found) && found;
    });
  }

  async sendAway(account) {
    await this.account(account, (it) => it.in_world && it.characters.length);
    await this.get('POST admin/kick', { account });
    await this.account(account, (it) => !it.in_world);
  }

  give(id, account, gold, character) {
    return this.get('POST admin/events', { id, account, character, type: 'gift', fields: { gold } });
  }

  /** Waits until the game has been told of this many erasures, and no more. */
  told(characters, accounts) {
    return until(`${characters} characters and ${accounts} accounts to be erased`, async () => {
      const [{ fields }] = (await this.get('GET admin/entities?name=register')).entities;
      return fields.characters === characters && fields.accounts === accounts && fields;
    });
  }

  /** The ids of all that a search finds, a page at a time. */
  async search(text, limit = 50) {
    const found = [];
    for (let after = ''; after !== null; ) {
      const page = await this.get(`GET admin/accounts?${new URLSearchParams({ search: text, limit, after })}`);
      assert.ok(page.accounts.length <= limit);
      found.push(...page.accounts.map(({ account }) => account));
      after = page.next;
    }
    return found.sort();
  }

  /** The URL of a mirror that is not the director's own. */
  async mirror() {
    const urls = async () => (await this.get('GET admin/status')).mirrors.map(({ http }) => `http://${http}`);
    return until('a mirror', async () => (await urls()).find((url) => url !== this.url));
  }
}

export async function refusal(client) {
  await until('a refusal', () => client.state === 'refused');
  return client.reason;
}
