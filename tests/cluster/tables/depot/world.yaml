name: depot
avatar: visitor
bounds: [0, 0, 100, 100]
view_radius: 30
reach: 10
grace_seconds: 1
save_seconds: 1
settings: {traders: 12}
