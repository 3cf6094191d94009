# The types of fields.mjs, for the generated clients. Its enum has another order on purpose.
name: vectors

enums:
  mood: [cross, calm]

structs:
  item: {kind: u8, count: u16}

entities:
  sampler:
    fields: &every_kind
      flag: bool
      u8: u8
      u16: u16
      u32: u32
      u64: u64
      i8: i8
      i16: i16
      i32: i32
      i64: i64
      angle: angle
      place: vector
      vector: vector
      turn: quaternion
      friend: entity
      name: {type: string, max: 8}
      data: {type: bytes, max: 5}
      pair: {type: array, of: i8, length: 2}
      bag: {type: list, of: item, max: 3}
      scores: {type: map, key: entity, of: u32, max: 2}
      mood: mood

inputs:
  sample: *every_kind

events:
  sampled: *every_kind
