// From words to plain values. Counts come from the network, so each is held to its capacity.
import { unzigzag, utf8 } from './reader';
import { EXACT, type Field, itemOffset } from './schema';

export const AXES = ['x', 'y', 'z', 'w'];

/** The bytes of the words from `at` on. They share memory. */
export function bytesAt(words: Uint32Array, at: number, size: number): Uint8Array {
  return new Uint8Array(words.buffer, words.byteOffset + at * 4, size);
}

export function decodeId(words: Uint32Array, at: number): bigint {
  return (BigInt(words[at + 1]) << 32n) | BigInt(words[at]);
}

/** From 0 up to 2 pi. */
export function decodeAngle(field: Field, word: number): number {
  return ((word / field.scale) % 1) * 2 * Math.PI;
}

function decodeReal(field: Field, words: Uint32Array, at: number): number {
  if (field.scale !== EXACT) return unzigzag(words[at]) / field.scale;
  return new Float32Array(words.buffer, words.byteOffset + at * 4, 1)[0];
}

/** For each item of a collection, the values of its children. */
function decodeItems(field: Field, words: Uint32Array, at: number): unknown[][] {
  const length = field.kind === 'array' ? field.capacity : Math.min(words[at], field.capacity);
  return Array.from({ length }, (_, index) =>
    field.children.map((child) => decode(child, words, at + itemOffset(field, index))),
  );
}

/** Under each of its names. */
export function setMember(members: Record<string, unknown>, field: Field, value: unknown): void {
  members[field.name] = value;
  for (const name of field.formerNames) members[name] = value;
}

function decodeStruct(field: Field, words: Uint32Array, at: number): object {
  const members = {};
  for (const each of field.children) setMember(members, each, decode(each, words, at));
  return members;
}

/** `start` is where the struct or item that holds the field begins. */
export function decode(field: Field, words: Uint32Array, start = 0): unknown {
  const at = start + field.offset;
  switch (field.kind) {
    case 'bool':
      return words[at] !== 0;
    case 'u8':
    case 'u16':
    case 'u32':
      return words[at];
    case 'i8':
    case 'i16':
    case 'i32':
      return unzigzag(words[at]);
    case 'float':
      return decodeReal(field, words, at);
    case 'u64':
    case 'entity':
      return decodeId(words, at);
    case 'i64':
      return BigInt.asIntN(64, decodeId(words, at));
    case 'angle':
      return field.scale === EXACT ? decodeReal(field, words, at) : decodeAngle(field, words[at]);
    case 'position':
    case 'vector':
    case 'quaternion':
      return Object.fromEntries(
        AXES.slice(0, field.words).map((axis, part) => [axis, decodeReal(field, words, at + part)]),
      );
    case 'string': {
      const bytes = bytesAt(words, at, field.capacity + 1);
      return utf8.decode(bytes.subarray(0, Math.max(0, bytes.indexOf(0))));
    }
    case 'bytes':
      return bytesAt(words, at + 1, Math.min(words[at], field.capacity)).slice();
    case 'enum':
      return field.names[words[at]] ?? '';
    case 'array':
    case 'list':
      return decodeItems(field, words, at).map(([item]) => item);
    case 'map':
      return new Map(decodeItems(field, words, at) as [unknown, unknown][]);
    case 'struct':
      return decodeStruct(field, words, at);
  }
}
