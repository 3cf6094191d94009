throng_world(market SOURCES market.c)
