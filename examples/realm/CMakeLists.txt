file(GLOB server CONFIGURE_DEPENDS server/*.c)
file(GLOB bots CONFIGURE_DEPENDS bots/*.c)
throng_world(realm
    SOURCES ${server}
    BOTS ${bots}
    PAGE page/game.ts
    FILES bestiary.txt map.yaml quests.yaml page/index.html page/style.css page/compact.css)
