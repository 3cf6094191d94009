if(NOT THRONG_QUAKE)
    return()
endif()

throng_test(quake_protocol SOURCES test_protocol.c LINKS throng_quake_protocol)
throng_test(quake_mirror SOURCES arena.c test_mirror.c LINKS throng_quake_client throng_quake_mirror)
throng_test(quake_bad_input SOURCES arena.c test_bad_input.c
            LINKS throng_quake_client throng_quake_mirror)
throng_script_test(quake_commands commands.mjs)
throng_script_test(quake_matches matches.mjs LABELS services)
