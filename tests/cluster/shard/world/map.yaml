materials:
  wall: {blocks: all}
boxes:
  - {material: wall, min: [20, 280, -10], max: [22, 300, 10]}
