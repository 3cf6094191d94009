// Whether a server's schema has all that this client was built to use.
import { findPath, type Kind, type Type } from './schema';

/** Every other kind is a number. */
const CLASSES: Partial<Record<Kind, string>> = {
  bool: 'bool',
  u64: 'int64',
  i64: 'int64',
  position: 'vector',
  vector: 'vector',
  quaternion: 'quaternion',
  entity: 'entity',
  string: 'text',
  bytes: 'bytes',
  array: 'list',
  list: 'list',
  map: 'map',
  struct: 'struct',
  enum: 'enum',
};

/** Why the schema will not do, if it will not. `expects` is words like "hero.health:number". */
export function findUnmetExpectation(types: readonly Type[], expects: string): string | undefined {
  for (const word of expects.match(/\S+/g) ?? []) {
    const [path, wanted] = word.split(':');
    const field = findPath(types, path);
    if (!field)
      return `this client needs ${path}, which the server does not have; update the older one`;
    const actual = CLASSES[field.kind] ?? 'number';
    if (wanted && wanted !== actual)
      return `this client needs ${path} as ${wanted}, but the server has it as ${actual}; update the older one`;
  }
  return undefined;
}
