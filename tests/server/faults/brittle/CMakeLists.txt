throng_world(brittle SOURCES brittle.c FILES mended)
