throng_module(record
    SOURCES crash.c dump.c recorder.c recording.c
    LINKS throng_compress throng_shard throng_entities_json)
