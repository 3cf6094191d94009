name: depot

tables:
  crate:
    key: shelf
    account: owner
    fields: {shelf: u32, gold: u32, owner: {type: string, max: 128}}
    indexes: {by_gold: -gold}

entities:
  trader:
    fields: {position: position, gold: u32, takes: u32}
  visitor:
    fields:
      position: position
      heard: {type: list, of: table_status, max: 16}
      gold: u32                                   # Of the last row, or page.
      count: u32

events:
  turn:
