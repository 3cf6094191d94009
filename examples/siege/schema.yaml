name: siege

enums:
  side: [red, blue]

entities:
  soldier:
    radius: 0.4
    fields:
      position: position
      facing: angle
      side: side
      health: u8
      name: {type: string, max: 64} # Empty for a bot.
      kills: {type: u32, visible: owner}
      quarry: {type: entity, visible: owner} # Whom its player has marked.
      heading: {type: vector, visible: server}
  # With no position, an army is on the home shard, and everyone sees it.
  army:
    fields:
      side: side
      fallen: u32

inputs:
  steer:
    x: {type: float, min: -1, max: 1}
    y: {type: float, min: -1, max: 1}
  mark: {soldier: entity}

events:
  wound: {damage: u8}
  killed:
  fell:
  clash: {at: vector}
