throng_test(views SOURCES random_game.c test_views.c LINKS throng_stand)
throng_test(mirror_parts SOURCES test_parts.c LINKS throng_mirror)
