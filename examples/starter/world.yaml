# The world's settings. Throng's games.md describes every key.
module: build/starter.so
page: page
avatar: player
guests: true
bounds: [0, 0, 100, 100]
view_radius: 60
reach: 10

# The page shows each `steer` at once, and the server then confirms it.
predict: {input: steer}
