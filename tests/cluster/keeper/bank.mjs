// The bank world as real processes, and the backend's side of it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { play } from '../../support/player.mjs';
import { program, scratchFolder } from '../../support/program.mjs';
import { start, until, withUrl } from '../../support/server.mjs';

export class Bank {
  data = scratchFolder();

  constructor(test, flags = []) {
    Object.assign(this, { test, flags });
    test.after(() => this.process?.stop('SIGKILL'));
  }

  async start(...flags) {
    const places = ['--http', '127.0.0.1:0', '--udp', '127.0.0.1:0', '--data', this.data];
    const args = ['run', 'bank', ...places, ...this.flags, ...flags];
    this.process = await withUrl(start(program, args));
    this.key = JSON.parse(readFileSync(join(this.data, 'keys.json'))).admin_key;
    return this;
  }

  /** Gives the status and the answer of a route under /v1. */
  async ask(path, body, key = this.key) {
    const response = await fetch(`${this.process.url}/v1/${path}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${key}` },
      body: body && JSON.stringify(body),
    });
    return { status: response.status, ...(await response.json()) };
  }

  give(id, account, gold) {
    return this.ask('admin/events', { id, account, type: 'gift', fields: { gold } });
  }

  /** Plays as an account that the backend vouches for. */
  async play(account) {
    const { credential } = await this.ask('join', { name: account, account });
    return play(this.test, { url: this.process.url, name: account, credential });
  }

  /** Waits until the account satisfies `holds`, and gives it. */
  account(account, holds = () => true) {
    return until(`${account}: ${holds}`, async () => {
      const found = await this.ask(`admin/accounts/${encodeURIComponent(account)}`);
      return holds(found) && found;
    });
  }

  gold(account, gold) {
    return this.account(account, ({ avatar }) => avatar.fields.gold === gold);
  }
}
