name: trial

enums:
  colour: [red, green, blue]

structs:
  pair: {colour: colour, count: i16}
  every_kind:
    flag: bool
    byte: u8
    small: u16
    medium: u32
    large: u64
    signed_byte: i8
    signed_small: i16
    signed_medium: i32
    signed_large: i64
    real: float
    turn: angle
    spot: position
    push: vector
    twist: quaternion
    other: entity
    colour: colour
    word: {type: string, max: 8}
    blob: {type: bytes, max: 5}
    row: {type: array, of: i8, length: 3}
    pairs: {type: list, of: pair, max: 4}
    prices: {type: map, key: {type: string, max: 6}, of: float, max: 3}

entities:
  player:
    radius: 0.5
    fields:
      position: position
      name: {type: string, max: 64}
      team_plan: {type: u8, visible: group}
      purse: {type: u8, visible: owner}
      secret: {type: u8, visible: server}

  rock:
    radius: 1
    fields:
      position: position
      purse: {type: u8, visible: owner}

  beacon:
    view_radius: 80
    fields:
      position: position

  badge:

  chest:
    fields:
      all: every_kind
      flag: bool
      large: i64
      twist: quaternion
      word: {type: string, max: 8}
      blob: {type: bytes, max: 5}
      row: {type: array, of: pair, length: 2}
      slots: {type: list, of: pair, max: 200}
      prices: {type: map, key: {type: string, max: 6}, of: u32, max: 3}

inputs:
  order:
    amount: {type: i16, min: -5, max: 5}
    speed: {type: float, min: 0, max: 2}

events:
  note: {number: u32}
  letter: {text: {type: string, max: 6000}}
  parcel: {all: every_kind}
  nudge:
