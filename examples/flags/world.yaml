# Capture the flag. Copy this folder, and play it with: throng run . --nodes 2 --bots 11
module: build/flags.so
bots: build/flags-bots.so
map: map.yaml
page: page
avatar: player
guests: true
bounds: [0, 0, 120, 60]
view_radius: 130
reach: 10
grace_seconds: 5
predict: {input: steer, fields: [boots_steps]}
