throng_test(switch SOURCES test_switch.c LINKS throng_keeper throng_stand)

throng_script_test(releases_cluster cluster.mjs LABELS services)
throng_script_test(releases_local local.mjs LABELS heavy threads)
