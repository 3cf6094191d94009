# Two armies fight for three gates. Copy this folder, and join in with: throng run .
module: build/siege.so
map: map.yaml
page: page
avatar: soldier
guests: true
bounds: [0, 0, 160, 90]
view_radius: 200
reach: 10
grace_seconds: 5
predict: {input: steer}

settings:
  soldiers: 5000 # Bots, in both armies together.
