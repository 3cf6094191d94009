name: brittle

entities:
  person:
    fields:
      position: position
      gold: i32
      age: u32
      curse: u8     # Crashes `tick` at this person, `leave`, or `tick` after its loops.
  mine:
    fields:
      position: position

inputs:
  order: {word: {type: string, max: 12}, to: entity}
  count:

events:
  coin: {is_cursed: bool}
  alarm:
  hex: {curse: u8}
