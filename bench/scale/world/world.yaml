# The world of `throng bench scale`: walkers as in Views, with events, parties and instances.
name: scale
avatar: walker
guests: true
bounds: [0, 0, 1000, 1000]
view_radius: 100
reach: 30
grace_seconds: 2
instances:
  hall: {bounds: [0, 0, 100, 100], capacity: 5}
