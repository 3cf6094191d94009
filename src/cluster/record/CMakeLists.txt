throng_module(record
    SOURCES crash.c crash_folder.c dump.c recorder.c recording.c set_aside.c
    LINKS throng_compress throng_shard throng_entities_json)
