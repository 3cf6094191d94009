name: bank
avatar: customer
guests: true
bounds: [0, 0, 120, 120]
view_radius: 200
reach: 10
grace_seconds: 1
save_seconds: 0.3
services:
  mint: http://127.0.0.1:1/unused
instances:
  vault: {capacity: 2}
settings:
  statues: 0
  restless: 0
  refunds: 0
