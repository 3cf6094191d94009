// Reading bytes. Numbers are little-endian, and a varint is LEB128.

/** Thrown by whatever reads bytes that break the protocol. */
export class Malformed extends Error {}

export function check(condition: unknown): asserts condition {
  if (!condition) throw new Malformed();
}

export const utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

/** 0, 1, 2, 3 are 0, -1, 1, -2. */
export function unzigzag(word: number): number {
  return (word >>> 1) ^ -(word & 1);
}

export class Reader {
  private at = 0;

  constructor(private readonly bytes: Uint8Array) {}

  get left(): number {
    return this.bytes.length - this.at;
  }

  u8(): number {
    check(this.at < this.bytes.length);
    return this.bytes[this.at++];
  }

  u16(): number {
    return this.u8() | (this.u8() << 8);
  }

  u32(): number {
    return this.u16() + this.u16() * 0x10000;
  }

  f64(): number {
    const bytes = this.span(8);
    return new DataView(bytes.buffer, bytes.byteOffset).getFloat64(0, true);
  }

  /** A varint that must not exceed `limit`. */
  count(limit = 0xffffffff): number {
    let value = 0;
    for (let weight = 1; weight < 2 ** 64; weight *= 128) {
      const byte = this.u8();
      value += (byte & 0x7f) * weight;
      check(value <= limit);
      if (byte < 0x80) return value;
    }
    throw new Malformed();
  }

  signed(): number {
    return unzigzag(this.count());
  }

  /** A varint of up to 64 bits. */
  id(): bigint {
    let value = 0n;
    for (let shift = 0n; shift < 64n; shift += 7n) {
      const byte = this.u8();
      value |= BigInt(byte & 0x7f) << shift;
      if (byte < 0x80) return BigInt.asUintN(64, value);
    }
    throw new Malformed();
  }

  /** Shares memory with what is being read. */
  span(size: number): Uint8Array {
    check(size <= this.left);
    return this.bytes.subarray(this.at, (this.at += size));
  }

  blob(): Uint8Array {
    return this.span(this.count());
  }

  text(limit?: number): string {
    return utf8.decode(this.span(this.count(limit)));
  }
}
