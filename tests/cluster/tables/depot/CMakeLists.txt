throng_world(depot SOURCES depot.c)
