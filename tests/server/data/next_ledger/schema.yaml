# The ledger's, as its next release might have it. No saved byte is where it was.
name: ledger

entities:
  sign:
    fields:
      words: {type: string, max: 16}
  trader:
    fields:
      rank: u64
      in_vault: bool
      gold: i32
      position: position

inputs:
  order: {word: {type: string, max: 16}}
  pay: {number: u32, to: entity}

events:
  poison:
  receipt: {number: u32}
  coin: {mint: u32, number: u32}
