avatar: marcher
bounds: [0, 0, 100, 100]
view_radius: 200
reach: 5
