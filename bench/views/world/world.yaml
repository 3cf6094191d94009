# The Views workload: each player's walker goes to random waypoints, and sees 100 m.
name: views
avatar: walker
guests: true
bounds: [0, 0, 1000, 1000]
view_radius: 100
reach: 30
bandwidth: 1000000000

settings:
  jitter: 0    # 1: each tick it also turns by up to 20 degrees and changes speed by up to 20%.
  teams: 0     # With 2 or more, a third of each team is hidden from the others.
  thinking: 0  # Game logic: each walker looks over those within this many metres, every tick.
  strangers: 0 # Walkers that are no players.
