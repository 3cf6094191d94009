throng_world(views SOURCES views.c)
add_subdirectory(next)
