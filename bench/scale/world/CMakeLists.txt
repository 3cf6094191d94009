throng_world(scale SOURCES scale.c)
