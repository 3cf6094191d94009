name: ledger

entities:
  trader:
    fields:
      position: position
      gold: i32
      in_vault: bool

inputs:
  pay: {to: entity, number: u32}
  order: {word: {type: string, max: 16}}

events:
  coin: {number: u32}
  receipt: {number: u32}
  poison:
