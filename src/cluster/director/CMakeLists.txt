throng_module(director SOURCES changes.c director.c members.c LINKS throng_game throng_log)
