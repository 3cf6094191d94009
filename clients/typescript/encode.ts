// From the plain values of an input to words.
import { AXES, bytesAt } from './decode';
import { type Field, isCalled, itemOffset } from './schema';

const INT32_MAX = 0x7fffffff;

/** Rounds halves away from zero, and keeps within bounds. Not-a-number gives 0. */
function whole(value: number, low = -INT32_MAX, high = INT32_MAX): number {
  const rounded = Math.sign(value) * Math.round(Math.abs(value)) || 0;
  return Math.min(Math.max(rounded, low), high);
}

function zigzag(value: number): number {
  return (value << 1) ^ (value >> 31);
}

function checkSize(field: Field, path: string, size: number, unit: string): void {
  if (size > field.capacity)
    throw new RangeError(`${path} has ${size} ${unit}; send at most ${field.capacity}`);
}

function encodeWide(field: Field, value: unknown, words: Uint32Array, path: string): void {
  // Beyond the safe integers a number has already been rounded, and an id would be another's.
  if (typeof value === 'number' && !Number.isSafeInteger(value))
    throw new RangeError(`${path} is ${value}; send a whole number, as a bigint`);
  const wide = BigInt(value as bigint);
  const low = field.kind === 'i64' ? -(2n ** 63n) : 0n;
  const high = low + 2n ** 64n - 1n;
  if (wide < low || wide > high) throw new RangeError(`${path} is ${wide}; use ${low} to ${high}`);
  words[0] = Number(BigInt.asUintN(32, wide));
  words[1] = Number(BigInt.asUintN(32, wide >> 32n));
}

function encodeItems(field: Field, items: unknown[][], words: Uint32Array, path: string): void {
  checkSize(field, path, items.length, 'items');
  if (field.kind !== 'array') words[0] = items.length;
  items.forEach((parts, index) => {
    const item = words.subarray(itemOffset(field, index));
    field.children.forEach((child, part) => encode(child, parts[part], item, `${path}.${index}`));
  });
}

function encodeStruct(field: Field, value: object, words: Uint32Array, path: string): void {
  for (const [name, part] of Object.entries(value)) {
    const child = field.children.find((each) => isCalled(each, name));
    if (!child) throw new RangeError(`the server's ${path} has no field ${name}`);
    encode(child, part, words, `${path}.${name}`);
  }
}

/**
 * Writes into `holder`, the zeroed words of the struct or item that has the field. Throws a
 * RangeError that names `path` if the value does not fit.
 */
export function encode(field: Field, value: unknown, holder: Uint32Array, path: string): void {
  if (value === undefined) return;
  const words = holder.subarray(field.offset);
  switch (field.kind) {
    case 'bool':
    case 'u8':
    case 'u16':
    case 'u32':
      words[0] = whole(Number(value), 0, 0xffffffff);
      break;
    case 'i8':
    case 'i16':
    case 'i32':
      words[0] = zigzag(whole(Number(value), -INT32_MAX - 1));
      break;
    case 'u64':
    case 'i64':
    case 'entity':
      encodeWide(field, value, words, path);
      break;
    case 'float':
      words[0] = zigzag(whole(Number(value) * field.scale));
      break;
    case 'angle':
      words[0] = whole(((Number(value) / (2 * Math.PI)) % 1) * field.scale) & (field.scale - 1);
      break;
    case 'position':
    case 'vector':
    case 'quaternion':
      for (let part = 0; part < field.words; part++)
        words[part] = zigzag(whole((value as Record<string, number>)[AXES[part]] * field.scale));
      break;
    case 'string': {
      const bytes = new TextEncoder().encode(value as string);
      checkSize(field, path, bytes.length, 'bytes');
      bytesAt(words, 0, bytes.length).set(bytes);
      break;
    }
    case 'bytes': {
      const bytes = value as Uint8Array;
      checkSize(field, path, bytes.length, 'bytes');
      words[0] = bytes.length;
      bytesAt(words, 1, bytes.length).set(bytes);
      break;
    }
    case 'enum':
      if (!field.names.includes(value as string))
        throw new RangeError(`${path} is '${value}'; use one of ${field.names.join(', ')}`);
      words[0] = field.names.indexOf(value as string);
      break;
    case 'array':
    case 'list':
      encodeItems(
        field,
        (value as unknown[]).map((item) => [item]),
        words,
        path,
      );
      break;
    case 'map':
      encodeItems(field, [...(value as Map<unknown, unknown>)], words, path);
      break;
    case 'struct':
      encodeStruct(field, value as object, words, path);
  }
}
