throng_world(ladder SOURCES ladder.c)
