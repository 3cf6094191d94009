name: market

entities:
  pedlar:
    fields:
      position: position
      age: u32                                   # Ticks that it has run. Must never go back.
      is_player: bool
      is_visitor: bool                           # It comes and goes, and deals only in beads.
      gold: {type: u32, visible: server}
      beads: {type: u32, visible: server}
      faults: {type: u32, visible: server}       # Inputs and payments out of turn, and names missed.
      goal: {type: position, visible: server}
      last_nudge: {type: u32, visible: server}
      landmark: {type: entity, visible: server}  # A stall that stays where it was made.
      edition: {type: u32, visible: server}      # The game's version, when it was last migrated.
      upgrades: {type: u32, visible: server}     # The banker's: that of the world.
      gifts: {type: u32, visible: server}
      last_gift: {type: map, key: entity, of: u32, max: 12, visible: server}
      paid: {type: map, key: entity, of: u32, max: 24, visible: server}
      paid_by: {type: map, key: entity, of: u32, max: 48, visible: server}
  purse:                                         # A pedlar's child.
    fields:
      gold: {type: u32, visible: server}
  stall:                                         # Soon gone, so that some payments come back.
    fields:
      position: position
      gold: {type: u32, visible: server}
      keeper: {type: entity, visible: server}
      ticks: {type: u32, visible: server}

inputs:
  nudge: {number: u32}

events:
  pay: {gold: u32, number: u32}
  gift: {beads: u32, number: u32, is_from_visitor: bool}
  receipt: {number: u32}
  close:
  upgrade: {edition: u32}

dropped: [pedlar.luck]                           # Of next_market.
