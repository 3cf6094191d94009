# The example world. docs/games.md describes every key.
name: realm
module: realm.so
bots: realm-bots.so
page: page
avatar: hero
guests: true

map: {file: maps/land.tmj, scale: 4}
view_radius: 60
reach: 30

predict: {input: steer, fields: [health, reload]}
rewind_ms: 500

# Far below what a core can do, so that a small crowd sent from /console shows the world splitting.
steering:
  players_per_shard: 350
  calm_seconds: 15
  hosters:
    local: {capacity: 4}
scheduler: {genre: rpg}

instances:
  dungeon: {map: {file: maps/dungeon.tmj, scale: 4}, capacity: 8}

services:
  puzzles: /v1/puzzles/game

settings:
  day_seconds: 480
