// Inputs go in every reply until a snapshot shows them applied, so a loss costs no round trip.
import { isAfter } from './counters';
import { decode } from './decode';
import { encode } from './encode';
import { writePatch } from './patch';
import type { Type } from './schema';
import { Writer } from './writer';

const MAX_PENDING = 256;
const MAX_PAYLOAD_BYTES = 1200;
const SEEN_STEPS_A_TICK = 16;

/** `value` is what the server will read, after rounding. */
export type Pending = { name: string; value: unknown; bytes: number[]; sentMs: number };

export class Inputs {
  /** The number of the oldest. */
  first = 0;
  private pending: Pending[] = [];

  /** Undefined if too many are unapplied. `seenTick` is for a server that rewinds. */
  add(type: Type, value: unknown, sentMs: number, seenTick?: number): Pending | undefined {
    const words = new Uint32Array(type.root.words);
    encode(type.root, value, words, type.root.name);
    if (this.pending.length === MAX_PENDING) return undefined;
    const input = new Writer();
    input.varint(type.number);
    writePatch(input, words);
    if (seenTick !== undefined) input.u16(Math.round(seenTick * SEEN_STEPS_A_TICK));
    const blob = new Writer();
    blob.varint(input.bytes.length);
    blob.append(input.bytes);
    const { root } = type;
    this.pending.push({ name: root.name, value: decode(root, words), bytes: blob.bytes, sentMs });
    return this.pending.at(-1);
  }

  /** The values of those of one type, oldest first. */
  unapplied(type: Type): unknown[] {
    return this.pending.filter(({ name }) => name === type.root.name).map(({ value }) => value);
  }

  /** Forgets those up to this number, and returns the last of them. */
  applied(number: number): Pending | undefined {
    let last;
    while (this.pending.length && !isAfter(this.first, number)) {
      last = this.pending.shift();
      this.first = (this.first + 1) >>> 0;
    }
    return last;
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
    for (const { bytes } of this.pending) {
      if (reply.bytes.length + bytes.length > MAX_PAYLOAD_BYTES) return;
      reply.append(bytes);
    }
  }
}
