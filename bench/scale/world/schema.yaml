name: scale

entities:
  walker:
    fields:
      position: position
      yaw: angle
      health: u8
      waypoint: {type: position, visible: server}
      party: {type: entity, visible: server}
      hall: {type: u32, visible: server}     # Which instance it goes to, or 0.
      pal: {type: entity, visible: server}   # Someone anywhere.
      pulses: {type: u8, visible: server}
  party:
    scope: members
    fields:
      number: u32
  usher:
    fields:
      walkers: {type: u32, visible: server}
      party: {type: entity, visible: server}
      latest: {type: entity, visible: server}

inputs:
  pulse: {beat: u8}

events:
  arrival: {is_new: bool}
  directions: {party: entity, hall: u32, pal: entity}
  wave:
  letter: {pal: entity}
