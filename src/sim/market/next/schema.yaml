# The market's, with every type and field in another place, and one field more.
name: market

entities:
  stall:
    fields:
      ticks: {type: u32, visible: server}
      keeper: {type: entity, visible: server}
      gold: {type: u32, visible: server}
      position: position
  pedlar:
    fields:
      luck: {type: u8, default: 7}
      paid_by: {type: map, key: entity, of: u32, max: 48, visible: server}
      paid: {type: map, key: entity, of: u32, max: 24, visible: server}
      last_gift: {type: map, key: entity, of: u32, max: 12, visible: server}
      gifts: {type: u32, visible: server}
      upgrades: {type: u32, visible: server}
      edition: {type: u32, visible: server}
      landmark: {type: entity, visible: server}
      last_nudge: {type: u32, visible: server}
      goal: {type: position, visible: server}
      faults: {type: u32, visible: server}
      beads: {type: u32, visible: server}
      gold: {type: u32, visible: server}
      is_visitor: bool
      is_player: bool
      age: u32
      position: position
  purse:
    fields:
      gold: {type: u32, visible: server}

inputs:
  shrug:
  nudge: {number: u32}

events:
  upgrade: {edition: u32}
  close:
  receipt: {number: u32}
  gift: {is_from_visitor: bool, number: u32, beads: u32}
  pay: {number: u32, gold: u32}
