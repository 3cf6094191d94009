file(GLOB server CONFIGURE_DEPENDS server/*.c)
file(GLOB bots CONFIGURE_DEPENDS bots/*.c)
throng_world(realm
    SOURCES ${server}
    BOTS ${bots}
    PAGE page/game.ts
    FILES bestiary.csv quests.yaml maps/land.tmj maps/dungeon.tmj maps/tiles.tsj maps/tiles.png
          page/index.html page/style.css page/compact.css)
