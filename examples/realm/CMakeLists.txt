file(GLOB server CONFIGURE_DEPENDS server/*.c)
throng_world(realm
    SOURCES ${server}
    FILES bestiary.txt map.yaml)
