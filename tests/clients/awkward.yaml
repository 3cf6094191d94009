# Names that C#, GDScript, Godot or the clients' own classes have taken. What is generated from
# this must compile.
name: awkward

enums:
  field: [field, pi, class, Upper]

structs:
  value: {value: u8, codec: field, items: {type: list, of: field, max: 2}}
  timer: {time: value, by_kind: {type: map, key: field, of: value, max: 2}}

entities:
  tree:
    fields:
      position: position
      tree: u8
      type: u8
      parent: entity
      pose: value
      left: bool
      script: {type: string, max: 4}
      Node: u8
      range: float
      timers: {type: list, of: timer, max: 2, visible: owner}
      secret: {type: u8, visible: server}
  client:
  awkward_client:

inputs:
  action: {name: u8, self: timer, in: {type: list, of: value, max: 2}, to_string: bool, send: u8}
  join:

events:
  event: {event: u8, free: bool, get: u8, from: timer}
  input: {all: {type: map, key: {type: string, max: 4}, of: timer, max: 2}}
