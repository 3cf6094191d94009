throng_world(views SOURCES views.c)
