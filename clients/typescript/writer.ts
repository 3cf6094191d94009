// Writing bytes, in the forms that reader.ts reads.

export class Writer {
  readonly bytes: number[] = [];

  u8(value: number): void {
    this.bytes.push(value & 0xff);
  }

  u16(value: number): void {
    this.u8(value);
    this.u8(value >>> 8);
  }

  u32(value: number): void {
    this.u16(value);
    this.u16(value >>> 16);
  }

  /** Of up to 32 bits. */
  varint(value: number): void {
    for (; value >= 0x80; value >>>= 7) this.u8(value | 0x80);
    this.u8(value);
  }

  append(bytes: readonly number[]): void {
    this.bytes.push(...bytes);
  }
}
