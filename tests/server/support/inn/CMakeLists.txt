throng_world(inn SOURCES inn.c)
