throng_test(log_files SOURCES test_log_files.c LINKS throng_log_files)

throng_script_test(data_kills kills.mjs LABELS heavy)
throng_script_test(data_identity identity.mjs)
throng_script_test(data_damage damage.mjs LABELS heavy)
throng_script_test(data_backup backup.mjs LABELS services)
throng_script_test(data_cluster cluster.mjs LABELS services)
