throng_world(next_views SOURCES ../views.c)
