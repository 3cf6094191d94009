# What the world holds, what players may send, and what entities tell each other.
name: starter

entities:
  player:
    radius: 0.8
    fields:
      position: position
      name: {type: string, max: 64}
      score: u32
  coin:
    fields:
      position: position

inputs:
  steer:
    x: {type: float, min: -1, max: 1}
    y: {type: float, min: -1, max: 1}

events:
  grab:
  reward: {points: u8}
