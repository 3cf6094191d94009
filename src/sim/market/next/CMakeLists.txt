throng_world(next_market SOURCES ../market.c)
