// A witness who keeps posting a coin to themselves, and so sees whether a change to a table is ever undone.
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { Witness } from './witness.mjs';

export class Correspondent extends Witness {
  rounds = 0;
  /** The letters that the mailbox last showed, those that it has asked to collect, and those that it has seen go. */
  shown = [];
  asked = new Set();
  gone = new Set();

  listen(client) {
    client.onEvent('mail_shown', ({ box }) => this.check(() => this.readMailbox(box.parcels.map(({ letter }) => letter))));
  }

  readMailbox(letters) {
    for (const letter of letters) assert.ok(!this.gone.has(letter), `letter ${letter} is back`);
    for (const letter of this.shown.filter((each) => !letters.includes(each))) {
      assert.ok(this.asked.has(letter), `letter ${letter} has vanished`);
      this.gone.add(letter);
    }
    this.shown = letters;
  }

  /** The table may be busy, so it asks again and again. */
  keepAsking(what, isDone, ask) {
    return this.until(what, () => isDone() || (ask(), sleep(300)));
  }

  async round() {
    if (!this.client) await this.join();
    const send = (type, fields) => this.client.send(type, fields);
    const checkMail = () => send('check_mail');
    // All its coins go at once, so that asking twice posts only one parcel.
    this.coins ??= await this.until('to count its coins', () => this.count('coin'));
    const item = { kind: 'coin', count: this.coins };
    await this.keepAsking('to post', () => this.count('coin') < this.coins, () => send('post', { to: this.avatar, item }));
    await this.keepAsking('to see its parcel', () => this.shown.length > 0, checkMail);
    await this.until('to look again', () => (checkMail(), sleep(1000, true)));
    const [letter] = this.shown;
    this.asked.add(letter);
    await this.keepAsking('to collect', () => this.gone.has(letter), () => send('collect', { letter }));
    await this.until('to have its coins back', () => this.count('coin') >= this.coins || this.shown.length > 0 || (checkMail(), sleep(300)));
    this.rounds++;
  }

  /** The books count its coins with everyone's. */
  audit() {
    assert.ok(this.gone.size >= this.rounds);
  }
}
