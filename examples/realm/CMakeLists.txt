file(GLOB server CONFIGURE_DEPENDS server/*.c)
file(GLOB bots CONFIGURE_DEPENDS bots/*.c)
throng_world(realm
    SOURCES ${server}
    BOTS ${bots}
    FILES bestiary.txt map.yaml)
