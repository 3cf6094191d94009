# With four zones the borders are at 1,000.
avatar: player
bounds: [0, 0, 2000, 2000]
view_radius: 40
reach: 20
grace_seconds: 0
save_seconds: 0.4
directory_shards: 2
instances:
  cave: {capacity: 1}
