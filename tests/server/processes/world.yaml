name: ledger
avatar: trader
guests: true
bounds: [0, 0, 128, 128]
view_radius: 30
reach: 10

instances:
  vault: {capacity: 4}
