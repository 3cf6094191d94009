throng_module(keeper
    SOURCES deliveries.c fault_rows.c identity.c keeper.c recall.c requests.c save.c tables.c tracking.c
            transactions.c upgrade.c verdicts.c visitors.c
    LINKS throng_compress throng_entities_json throng_game throng_schema_values throng_store throng_post)
