# The scenario builds its own copy. This one is for our warnings and lint.
throng_add_game(tour SOURCES tour.c)
