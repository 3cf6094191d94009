// Inputs go in every reply until a snapshot shows them applied, so a loss costs no round trip.
import { isAfter } from './counters';
import { encode } from './encode';
import { writePatch } from './patch';
import type { Type } from './schema';
import { Writer } from './writer';

const MAX_PENDING = 256;
const MAX_PAYLOAD_BYTES = 1200;

export class Inputs {
  /** The number of the oldest. */
  first = 0;
  private pending: number[][] = [];

  /** False if too many are unapplied. */
  add(type: Type, value: unknown): boolean {
    const words = new Uint32Array(type.root.words);
    encode(type.root, value, words, type.root.name);
    if (this.pending.length === MAX_PENDING) return false;
    const input = new Writer();
    input.varint(type.index);
    writePatch(input, words);
    const blob = new Writer();
    blob.varint(input.bytes.length);
    blob.append(input.bytes);
    this.pending.push(blob.bytes);
    return true;
  }

  /** Forgets those up to this number. */
  applied(number: number): void {
    while (this.pending.length && !isAfter(this.first, number)) {
      this.pending.shift();
      this.first = (this.first + 1) >>> 0;
    }
  }

  /** Numbers on from a welcome's last input. Only the same avatar gets what it has not had. */
  resume(lastApplied: number, keep: boolean): void {
    if (keep) this.applied(lastApplied);
    else this.pending = [];
    this.first = (lastApplied + 1) >>> 0;
  }

  /** Appends as many of the oldest as fit. */
  write(reply: Writer): void {
    if (this.pending.length) reply.u16(this.first);
    for (const input of this.pending) {
      if (reply.bytes.length + input.length > MAX_PAYLOAD_BYTES) return;
      reply.append(input);
    }
  }
}
