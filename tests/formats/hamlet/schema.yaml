version: 1
name: hamlet

enums:
  mood: [calm, cross, glad]

structs:
  ware: {mood: mood, count: i16}

entities:
  hero:
    radius: 0.5
    fields:
      position: position
      facing: angle
      name: {type: string, max: 12}
      gold: {type: u32, visible: owner}
      wares: {type: list, of: ware, max: 3, visible: group}
      secret: {type: i64, visible: server}
  lamp:
    radius: 1
    fields:
      position: position
      lit: bool
  pouch:
    fields:
      prices: {type: map, key: {type: string, max: 3}, of: float, max: 2}
      seal: {type: bytes, max: 5}
  guild:

inputs:
  steer: {push: vector}
  order:
    verb: {type: u8, max: 9}
    whom: entity
    mood: mood
    twist: quaternion
    speed: {type: float, min: 0, max: 2}
    words: {type: list, of: {type: string, max: 5}, max: 2}
    seal: {type: bytes, max: 5}
    prices: {type: map, key: u8, of: i32, max: 2}
    row: {type: array, of: bool, length: 2}

events:
  note: {number: u32}
