throng_module(log_files
    SOURCES log_files.c log_files_left.c
    LINKS throng_log PkgConfig::xxhash)
throng_module(data
    SOURCES account_gate.c keys.c salvage.c steering_store.c witness.c world_data.c
    LINKS throng_keeper throng_log_files throng_redis_log throng_release PkgConfig::jansson)
throng_module(backup SOURCES backup.c LINKS throng_catalog throng_data)
