name: views

entities:
  team:
    fields:
  walker:
    fields:
      mana: {type: u8, default: 100}
      position: position
      yaw: angle
      health: u16
      waypoint: {type: position, visible: server}

inputs:
  pulse: {beat: u16}
