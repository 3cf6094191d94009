throng_module(keeper
    SOURCES deliveries.c identity.c keeper.c recall.c requests.c save.c tables.c tracking.c
            transactions.c upgrade.c visitors.c
    LINKS throng_compress throng_game throng_schema_values throng_store throng_post)
