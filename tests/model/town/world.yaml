avatar: hero
map: {file: maps/town.tmx, scale: 2, collision: Water}
