# A game with a bug of every kind, until a file named `mended` holds a 1.
name: brittle
avatar: person
guests: true
bounds: [0, 0, 400, 100]
grace_seconds: 600
instances:
  pit: {}
