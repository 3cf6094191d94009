name: traffic

entities:
  post:
    fields:
      position: position
      number: u32
      taken: {type: u32, visible: server}
  runner:
    fields:
      position: position
      quarter: u32

events:
  note: {number: u32}
