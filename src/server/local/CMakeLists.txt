throng_module(local_world SOURCES game_build.c live_recorder.c local_world.c ship.c watch.c
              LINKS throng_host)
