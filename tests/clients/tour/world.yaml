module: build/tour.so
avatar: visitor
guests: true
bounds: [0, 0, 40, 40]
view_radius: 60
reach: 10
predict: {input: steer}

instances:
  crypt: {capacity: 16}

settings:
  pigeons: 0
