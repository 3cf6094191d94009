// Counters that wrap.

/** The 32-bit number nearest to `near` that has these low 16 bits. */
export function unwrap16(low: number, near: number): number {
  return (near + difference16(low, near)) >>> 0;
}

/** `later - earlier`, the short way round 16 bits. */
export function difference16(later: number, earlier: number): number {
  return ((later - earlier) << 16) >> 16;
}

export function isAfter(later: number, earlier: number): boolean {
  return ((later - earlier) | 0) > 0;
}
