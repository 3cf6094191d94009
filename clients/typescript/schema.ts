// The schema that a server sends: its types, and where each field lies among their words.
import { check, type Reader } from './reader';

/** In the order of their numbers on the wire. */
const KINDS = [
  'bool', 'u8', 'u16', 'u32', 'u64', 'i8', 'i16', 'i32', 'i64', 'float', 'angle', 'position',
  'vector', 'quaternion', 'entity', 'string', 'bytes', 'array', 'list', 'map', 'struct', 'enum',
] as const;
const ROLES = ['entity', 'input', 'event'] as const;

export type Kind = (typeof KINDS)[number];
export type Role = (typeof ROLES)[number];

export const MAX_WORDS = 65536;
export const MAX_NAME = 47;
const MAX_TYPES = 1024;
const MAX_FIELDS = 65536;
const MAX_DEPTH = 13;
const MAX_GENERATION = 65535;
const GENERATION_NUMBERS = 2048;

/** The words that every entity begins with, of which clients get the last three. */
export const HEAD = { teleports: 19, parent: 20, words: 22 };

/** As a field's scale: its words are the server's own 32-bit floats, and not rounded to steps. */
export const EXACT = 0;

export type Field = {
  name: string;
  kind: Kind;
  /** Whether everyone sees it. */
  open: boolean;
  /** In words, from the start of the struct or item that holds it. */
  offset: number;
  words: number;
  capacity: number;
  scale: number;
  children: Field[];
  /** Where the last child ends: for a collection, the size of an item. */
  stride: number;
  /** An enum's. */
  names: string[];
  /** What clients of earlier builds call it. */
  formerNames: string[];
};

export type Type = {
  /** What an input calls it: its index, and its schema's generation. */
  number: number;
  role: Role;
  root: Field;
  /** The two fields that travel as motion. */
  position?: Field;
  facing?: Field;
};

function isScaled(kind: Kind): boolean {
  return ['float', 'angle', 'position', 'vector', 'quaternion'].includes(kind);
}

/** Where a collection's item starts, from the start of the collection. */
export function itemOffset(collection: Field, index: number): number {
  return (collection.kind === 'array' ? 0 : 1) + index * collection.stride;
}

function wordsNeeded(field: Field): number {
  switch (field.kind) {
    case 'u64':
    case 'i64':
    case 'entity':
      return 2;
    case 'position':
    case 'vector':
      return 3;
    case 'quaternion':
      return 4;
    case 'string':
      return (field.capacity >>> 2) + 1;
    case 'bytes':
      return 1 + Math.ceil(field.capacity / 4);
    case 'array':
    case 'list':
    case 'map':
      return itemOffset(field, field.capacity);
    default:
      return 1;
  }
}

/** Whatever passes keeps every reader within the words of its type. */
function isSound(field: Field): boolean {
  const { kind, children } = field;
  if (kind === 'struct') return field.words >= field.stride;
  if (field.words !== wordsNeeded(field)) return false;
  if (kind === 'array' || kind === 'list' || kind === 'map')
    return children.length === (kind === 'map' ? 2 : 1) && field.stride > 0;
  if (!(field.scale > 0 && field.scale <= 1e9)) return false;
  return kind === 'enum' ? field.names.length > 0 : children.length === 0;
}

function readField(input: Reader, depth: number, budget: { fields: number }): Field {
  const name = input.text(MAX_NAME);
  const kind = KINDS[input.count(KINDS.length - 1)];
  const field: Field = {
    name,
    kind,
    open: input.count(3) === 0,
    offset: input.count(MAX_WORDS),
    words: input.count(MAX_WORDS),
    capacity: input.count(MAX_WORDS * 4),
    scale: isScaled(kind) ? input.f64() : 1,
    children: [],
    stride: 0,
    names: [],
    formerNames: [],
  };
  const count = input.count(depth <= MAX_DEPTH ? budget.fields : 0);
  budget.fields -= count;
  for (let index = 0; index < count; index++) {
    if (kind === 'enum') field.names.push(input.text(MAX_NAME));
    else field.children.push(readField(input, depth + 1, budget));
  }
  field.stride = field.children.reduce((end, each) => Math.max(end, each.offset + each.words), 0);
  check(isSound(field));
  return field;
}

export function readSchema(input: Reader): Type[] {
  input.text(MAX_NAME);
  const budget = { fields: MAX_FIELDS };
  return Array.from({ length: input.count(MAX_TYPES) }, (_, index) => {
    const role = ROLES[input.count(ROLES.length - 1)];
    const root = readField(input, 0, budget);
    check(root.kind === 'struct' && root.offset === 0);
    check(role !== 'entity' || root.words >= HEAD.words);
    const moving = role === 'entity' ? root.children : [];
    const position = moving.find((field) => field.kind === 'position' && field.offset === 0);
    const facing = position && moving.find((field) => field.kind === 'angle' && field.open);
    return { number: index, role, root, position, facing };
  });
}

export function isCalled(field: Field, name: string): boolean {
  return field.name === name || field.formerNames.includes(name);
}

/** A path is such as "hero.stats.speed". */
export function findPath(types: readonly Type[], path: string): Field | undefined {
  let choices = types.map((type) => type.root);
  let found: Field | undefined;
  for (const name of path.split('.')) {
    found = choices.find((field) => isCalled(field, name));
    choices = found?.children ?? [];
  }
  return found;
}

/** Reads the names that fields once had, and returns the schema's generation. */
export function readPast(input: Reader, types: Type[]): number {
  const generation = input.count(MAX_GENERATION);
  for (const type of types) type.number += generation * GENERATION_NUMBERS;
  for (let left = input.count(MAX_FIELDS); left > 0; left--) {
    const field = findPath(types, input.text());
    check(field !== undefined);
    field.formerNames.push(input.text(MAX_NAME));
  }
  return generation;
}

/** Reads the number of a type, which must have this role. */
export function readType(input: Reader, types: readonly Type[], role: Role): Type {
  const type = types.at(input.count());
  check(type?.role === role);
  return type;
}
