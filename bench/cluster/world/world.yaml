# Events and hand-offs between four zones, with no players. Run it with --shards 4.
name: traffic
avatar: runner
bounds: [0, 0, 1000, 1000]
view_radius: 100
reach: 30
