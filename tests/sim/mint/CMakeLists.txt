throng_world(mint SOURCES mint.c)
