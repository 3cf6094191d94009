name: flags

enums:
  side: [none, red, blue]
  item: [boots, shield]

entities:
  player:
    radius: 0.8
    fields:
      position: position
      name: {type: string, max: 64}
      side: side
      has_flag: bool
      boots_steps: u8 # Fast steps that are left.
      shielded: bool
      bag: {type: list, of: item, max: 3, visible: group}
  base:
    fields:
      position: position
      side: side
      has_flag: bool
  crate:
    fields:
      position: position
      item: item
  # With no position, a team is on the home shard, and everyone sees it.
  team:
    fields:
      side: side
      captures: u32

inputs:
  steer:
    x: {type: float, min: -1, max: 1}
    y: {type: float, min: -1, max: 1}
  use: {slot: {type: u8, max: 2}}

events:
  enlist:
  enlisted: {side: side}
  grab:
  flag:
  loot: {item: item}
  shield_ends:
  captured: {name: {type: string, max: 64}, side: side}
