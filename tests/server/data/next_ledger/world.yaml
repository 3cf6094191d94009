name: ledger
module: next_ledger.so
avatar: trader
tick_rate: 40
guests: true
bounds: [0, 0, 128, 128]
view_radius: 30
reach: 10

instances:
  vault: {capacity: 4}
