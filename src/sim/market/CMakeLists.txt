throng_world(market SOURCES market.c)
add_subdirectory(next)
