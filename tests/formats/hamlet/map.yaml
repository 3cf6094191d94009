version: 1
materials:
  wall: {blocks: all}
boxes:
  - {material: wall, min: [80, 40, 0], max: [82, 60, 4]}
