name: mint

entities:
  client:
    fields:
      position: position
      gold: {type: u32, visible: owner}
      gifted: {type: u32, visible: server}
      shouts: u32
      luck: u32

inputs:
  walk: {x: {type: float, min: -1, max: 1}, y: {type: float, min: -1, max: 1}}
  pay: {to: entity, gold: {type: u8, max: 9}}
  put_by: {gold: {type: u8, max: 9}}
  shout: {rate: 2, text: {type: string, max: 20}}
  poke: {whom: entity}

events:
  payment: {gold: u8}
  gift: {gold: u8}
  echo: {text: {type: string, max: 20}}
