# With two zones the border is at x = 200.
avatar: player
bounds: [0, 0, 400, 300]
map: map.yaml
view_radius: 40
reach: 20
grace_seconds: 1
instances:
  cave: {capacity: 2}
settings:
  gravity: 9.5
