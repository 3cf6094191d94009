materials:
  wall: {blocks: all}
boxes:
  - {material: wall, min: [79, 0, 0], max: [81, 6, 5]}
  - {material: wall, min: [79, 24, 0], max: [81, 36, 5]}
  - {material: wall, min: [79, 54, 0], max: [81, 66, 5]}
  - {material: wall, min: [79, 84, 0], max: [81, 90, 5]}
