// The reliable stream: segments in, whole notices out.
import { check, Reader } from './reader';

const MAX_NOTICE_BYTES = 16 << 20;

export class Stream {
  /** How much has arrived. */
  offset = 0;
  private buffer = new Uint8Array(2048);
  private start = 0;
  private end = 0;

  /** Takes the part that continues the stream. A segment that would leave a gap comes again. */
  readSegment(input: Reader): void {
    const already = (this.offset - input.u32()) >>> 0;
    const fresh = input.blob().subarray(already);
    if (this.end + fresh.length > this.buffer.length) {
      const unread = this.buffer.subarray(this.start, this.end);
      this.buffer = new Uint8Array(Math.max(2048, 2 * (unread.length + fresh.length)));
      this.buffer.set(unread);
      this.start = 0;
      this.end = unread.length;
    }
    this.buffer.set(fresh, this.end);
    this.end += fresh.length;
    this.offset = (this.offset + fresh.length) >>> 0;
  }

  /** The next notice, if all of it has arrived. */
  takeNotice(): Reader | undefined {
    const unread = this.buffer.subarray(this.start, this.end);
    const input = new Reader(unread);
    const size = unread.some((byte) => byte < 0x80) ? input.count(Infinity) : Infinity;
    if (size > input.left) {
      check(unread.length <= MAX_NOTICE_BYTES);
      return undefined;
    }
    const notice = new Reader(input.span(size));
    this.start = this.end - input.left;
    return notice;
  }
}
