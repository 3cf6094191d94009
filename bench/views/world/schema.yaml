name: views

entities:
  walker:
    fields:
      position: position
      yaw: angle
      health: u8
      waypoint: {type: position, visible: server}
  team:
    fields:

inputs:
  pulse: {beat: u8}
