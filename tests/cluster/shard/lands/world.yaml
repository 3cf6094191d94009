schema: ../world/schema.yaml
avatar: player
bounds: [0, 0, 400, 300]
view_radius: 40
reach: 20
areas: maps
instances:
  crypt: {map: maps/crypt.tmx, linger_seconds: 10}
