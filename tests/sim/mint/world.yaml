name: mint
avatar: client
bounds: [0, 0, 100, 100]
view_radius: 30
reach: 10
grace_seconds: 1
save_seconds: 5
settings: {bug: 0}
