name: parade

entities:
  marcher:
    fields:
      position: position
      facing: angle
      health: u8
      secret: {type: u32, visible: owner}
  banner:
    fields:
      position: position
      pattern: {type: bytes, max: 1500}
  party:
    fields:

events:
  shout: {at: vector}
  horn:
