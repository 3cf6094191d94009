// The types that tie the SDK to a game's generated `Schema`.

export type Vec3 = { x: number; y: number; z: number };

type Fields = Record<string, unknown>;

/** What every generated `Schema` looks like. It also serves a program that has none. */
export type AnySchema = {
  entities: Record<string, Fields>;
  inputs: Record<string, Fields>;
  events: Record<string, Fields>;
};

/** An input to send. Whatever is left out is zero. */
export type Draft<T> = T extends Uint8Array
  ? T
  : T extends Map<infer Key, infer Value>
    ? Map<Key, Draft<Value>>
    : T extends (infer Item)[]
      ? Draft<Item>[]
      : T extends object
        ? { [Name in keyof T]?: Draft<T[Name]> }
        : T;
