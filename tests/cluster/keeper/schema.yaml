name: bank

entities:
  customer:
    fields:
      position: position
      gold: u32
      gifts: u32       # From the backend.
      answers: u32     # From the service.
      visits: u16
  wallet:              # A customer's child.
    fields:
      gold: u32
  teller:              # Keeps whatever could not be paid.
    fields:
      gold: u32
  statue:
    fields:
      position: position
      age: u32

inputs:
  order: {word: {type: string, max: 16}}

events:
  gift: {gold: u32}
  pay: {gold: u32}
  withdraw: {gold: u32}
  answer: {gold: u32}
  receipt: {gifts: u32}
