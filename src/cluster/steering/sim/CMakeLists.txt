throng_module(rehearsal SOURCES crowd.c fleet.c rehearsal.c LINKS throng_steering)
