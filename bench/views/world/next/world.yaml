# What `throng bench cluster` deploys over the Views workload.
name: views
module: next_views.so
avatar: walker
game_version: 2
guests: true
view_radius: 100
reach: 30
bandwidth: 1000000000
settings: {jitter: 0, teams: 0, thinking: 0, strangers: 0}
