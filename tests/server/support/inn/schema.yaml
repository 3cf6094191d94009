name: inn

enums:
  metal: [iron, silver]

entities:
  lodger:
    fields:
      position: position
      name: {type: string, max: 64}
      number: u32
      gold: u32
      visits: u32
      is_moderator: bool
      has_pass: bool
  trunk:                 # A lodger's child.
    fields:
      gold: u32
  register:              # What the game has been told of erasures.
    fields:
      characters: u32
      accounts: u32
      avatar: entity
      account: {type: string, max: 128}

inputs:
  order: {word: {type: string, max: 16}}

events:
  gift: {gold: u32}
  parcel:
    note: {type: string, max: 40}
    metal: metal
    fragile: bool
    serial: u64
    where: vector
    weights: {type: list, of: u8, max: 3}
  forgotten: {avatar: entity, account: {type: string, max: 128}}

tables:
  signature:             # Written as a lodger comes, and again as they leave.
    key: lodger
    account: account
    fields:
      lodger: entity
      account: {type: string, max: 128}
      name: {type: string, max: 64}
