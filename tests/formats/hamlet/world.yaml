version: 1
avatar: hero
bounds: [0, 0, 200, 100] # With two zones the border is at x = 100.
map: map.yaml
view_radius: 40
reach: 10
grace_seconds: 0
predict: {input: steer, fields: [facing, gold]}
rewind_ms: 200
instances:
  cellar: {capacity: 2}
services:
  shop: /shop
steering: {hosters: {}}
