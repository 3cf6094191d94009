# What the simulator deploys over the market.
module: next_market.so
name: market
avatar: pedlar
bounds: [0, 0, 160, 160]
view_radius: 400
reach: 12
grace_seconds: 3600
save_seconds: 1
instances:
  vault: {capacity: 2}
settings: {edition: 1}
