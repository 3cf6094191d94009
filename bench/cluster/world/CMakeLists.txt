throng_world(traffic SOURCES traffic.c)
