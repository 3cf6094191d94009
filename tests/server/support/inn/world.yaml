name: inn
avatar: lodger
guests: true
bounds: [0, 0, 120, 120]
grace_seconds: 1
save_seconds: 0.3
services:
  mint: http://127.0.0.1:1/unused
