name: tour

entities:
  visitor:
    radius: 0.5
    fields:
      position: position
      name: {type: string, max: 16}
  fountain:
    fields: {position: position}
  statue:
    fields: {position: position}
  pigeon:
    fields:
      position: position
      facing: angle

inputs:
  steer:
    x: {type: float, min: -1, max: 1}
    y: {type: float, min: -1, max: 1}
  ask: {number: u32}

events:
  echo: {number: u32, edition: u8}
  order: {word: {type: string, max: 8}}
  farewell:
