name: spread

entities:
  player:
    fields:
      position: position
      coins: u32
  guild:
    scope: members
    fields:
      motto: u32
  rock:
    fields:
      position: position
      marks: u32

events:
  gift: {coins: u32}
