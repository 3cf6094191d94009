throng_module(keeper
    SOURCES deliveries.c keeper.c recall.c save.c tables.c tracking.c upgrade.c visitors.c
    LINKS throng_compress throng_game throng_schema_values throng_store throng_follower)
