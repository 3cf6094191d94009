// The server's side of docs/protocol.md, written from that page and sharing no code with either
// client. Everything is an array of bytes.

export const u16 = (value) => [value & 255, (value >>> 8) & 255];
export const u32 = (value) => [...u16(value), ...u16(value >>> 16)];
export const f64 = (value) => [...new Uint8Array(Float64Array.of(value).buffer)];
export const bits = (value) => new Uint32Array(Float32Array.of(value).buffer)[0];
export const zigzag = (value) => (value < 0 ? -2 * value - 1 : 2 * value);
export const signed = (value) => varint(zigzag(value));
export const blob = (bytes) => [...varint(bytes.length), ...bytes];
export const text = (string) => blob([...Buffer.from(string)]);
export const hex = (bytes) => Buffer.from(bytes).toString('hex');

export function varint(value) {
  const rest = BigInt(value) >> 7n;
  const low = Number(BigInt(value) & 127n);
  return rest ? [low | 128, ...varint(rest)] : [low];
}

/** `words` maps indexes to values. */
export function patch(words, first = 0) {
  const entries = Object.entries(words).filter(([, value]) => value !== undefined);
  let next = first;
  const bytes = entries.flatMap(([index, value], place) => {
    const raw = value >= 2 ** 21;
    const head = (index - next + 1) * 4 + (raw ? 2 : 0) + (place + 1 < entries.length ? 1 : 0);
    next = Number(index) + 1;
    return [...varint(head), ...(raw ? u32(value) : varint(value))];
  });
  return bytes.length ? bytes : [0];
}

const KINDS = (
  'bool u8 u16 u32 u64 i8 i16 i32 i64 float angle position vector quaternion entity string bytes ' +
  'array list map struct enum'
).split(' ');

export function field(
  name,
  kind,
  offset,
  words,
  { access = 0, capacity = 0, scale, children = [] } = {},
) {
  return [
    ...text(name),
    KINDS.indexOf(kind),
    access,
    ...varint(offset),
    ...varint(words),
    ...varint(capacity),
    ...(scale === undefined ? [] : f64(scale)),
    ...varint(children.length),
    ...children.flat(),
  ];
}

export function type(role, name, words, children) {
  return [
    ['entity', 'input', 'event'].indexOf(role),
    ...field(name, 'struct', 0, words, { children }),
  ];
}

export const schema = (...types) => [...text('vectors'), ...varint(types.length), ...types.flat()];

const corner = (point) =>
  point.flatMap((part) => varint(Buffer.from(Float32Array.of(part).buffer).readUInt32BE()));

export function geometry(materials = [], boxes = []) {
  return [
    ...corner([0, 0, 0]),
    ...corner([100, 100, 20]),
    materials.length,
    ...materials.flatMap(([name, blocks]) => [...text(name), blocks]),
    boxes.length,
    ...boxes.flatMap(([material, min, max]) => [material, ...corner(min), ...corner(max)]),
  ];
}

/** What follows a welcome's latency, or the kind of an area notice. */
export const area = ({ visit = 0, name = '', hash, map = [], open = [] }) =>
  [visit, ...text(name), ...u32(hash), ...u32(0), ...blob(map), open.length, ...open];

const numbered = (first, bytes, reach, turnReach) => (x, y, facing = 0) => {
  const number = ((facing + turnReach) * (2 * reach + 1) + y + reach) * (2 * reach + 1) + x + reach;
  return bytesOf(first * 256 ** (bytes - 1) + number, bytes).reverse();
};
export const nudge = numbered(0, 1, 3, 0);
export const shortStride = numbered(0x31, 2, 6, 95);
export const longStride = numbered(0xb0, 3, 22, 256);
export const turn = numbered(0xe0, 3, 44, 127);

/** The general code. `words` are indexed from the start of the entity. */
export function code({ xy, z, velocity, facing, words } = {}) {
  const parts = [xy, z && [z], velocity, facing && [facing]];
  const flags = [...parts, words].reduce((sum, part, bit) => sum + (part ? 1 << bit : 0), 0);
  return [
    0xc0 + flags,
    ...parts.flatMap((part) => (part || []).flatMap(signed)),
    ...(words ? patch(words, 19) : []),
  ];
}

/** `entries` maps handles, all of one block, to their bytes. */
export function section(tag, entries) {
  const handles = Object.keys(entries).map(Number);
  const mask = Array(8).fill(0);
  for (const handle of handles) mask[(handle % 64) >> 3] |= 1 << (handle % 8);
  const present = mask.reduce((sum, bits, byte) => sum + (bits ? 1 << byte : 0), 0);
  return [
    tag,
    ...varint(handles[0] >> 6),
    present,
    ...mask.filter(Boolean),
    ...Object.values(entries).flat(),
  ];
}

export const enter = (handle, id, typeIndex, parts) =>
  section(16, { [handle]: [...varint(id), typeIndex, ...code(parts)] });
export const leave = (handle) => section(32, { [handle]: [] });

const bytesOf = (value, count) => Array.from({ length: count }, (_, byte) => Math.floor(value / 256 ** byte) % 256);
const patchOf = (words) => (words ? patch(words, 19) : []);

/** A crowd's codes. They take whole values in steps, and keep the bits that each form holds. */
export const rough = (x, y, { sixteenths = 0, words } = {}) => [
  ...bytesOf((words ? 2 : 0) + ((x >> 3) & 511) * 4 + ((y >> 3) & 511) * 2 ** 11 + sixteenths * 2 ** 20, 3),
  ...patchOf(words),
];
export const exact = (x, y, { z, facing = 0, words } = {}) => [
  ...bytesOf(1 + (words ? 4 : 0) + (z ? 8 : 0) + (x & 8191) * 16 + (y & 8191) * 2 ** 17 + facing * 2 ** 30, 5),
  ...(z ? signed(z) : []),
  ...patchOf(words),
];
export const whole = ({ xy, z, facing, atRest, words }) => [
  3 + (words ? 4 : 0) + (z ? 8 : 0) + (xy ? 16 : 0) + (facing ? 32 : 0) + (atRest ? 64 : 0),
  ...[...(xy ?? []), ...(z ? [z] : [])].flatMap(signed),
  ...(facing ? varint(facing) : []),
  ...patchOf(words),
];

export const crowdUpdate = (entries) => section(48, entries);
export const crowdEnter = (handle, id, typeIndex, parts) =>
  section(49, { [handle]: [...varint(id), typeIndex, ...code(parts)] });
export const crowdLeave = (handle) => section(50, { [handle]: [] });

/** `entries` maps handles, of any blocks, to their bytes. */
export function scatter(entries) {
  const each = Object.entries(entries).map(([handle, bytes]) => [...varint(handle), ...bytes]);
  return [51, each.length, ...each.flat()];
}

export function snapshot({ sequence, beat, tick, lastInput, own, offset, segment, visit = 0, sections = [] }) {
  return [
    (segment ? 1 : 0) + (own ? 2 : 0) + visit * 4,
    ...u16(sequence),
    ...u16(beat),
    ...u32(tick),
    ...u16(lastInput),
    ...(own ?? []),
    ...(segment ? [...u32(offset), ...blob(segment)] : []),
    ...sections.flat(),
  ];
}

export function reply({ heard = true, newest, earlier, offset, first, inputs = [] }) {
  return [
    heard ? 1 : 0,
    ...u16(newest),
    ...u32(earlier),
    ...u32(offset),
    ...(inputs.length ? u16(first) : []),
    ...inputs.flatMap(blob),
  ];
}
