// Which payloads have arrived: the newest, and a bit for each of the 32 before it.
import { difference16 } from './counters';

export const ACK_WINDOW = 32;

export class Acks {
  heard = false;
  newest = 0;
  earlier = 0;

  /** One that is too old to tell counts as received. */
  has(sequence: number): boolean {
    const age = difference16(this.newest, sequence);
    if (!this.heard || age < 0) return false;
    return age === 0 || age > ACK_WINDOW || ((this.earlier >>> (age - 1)) & 1) === 1;
  }

  add(sequence: number): void {
    const ahead = difference16(sequence, this.newest);
    if (this.heard && ahead < 0) {
      this.earlier |= 1 << (-ahead - 1);
      return;
    }
    const near = this.heard && ahead <= ACK_WINDOW;
    this.earlier = near ? ((this.earlier << 1) | 1) << (ahead - 1) : 0;
    this.newest = sequence;
    this.heard = true;
  }
}
