throng_module(keeper
    SOURCES account_rows.c
            chains.c cuts.c deliveries.c deputy.c desk_watch.c fault_rows.c identity.c keeper.c
            looks.c orders.c parts.c porter.c recall.c requests.c save.c scribe.c tables.c
            transactions.c upgrade.c verdicts.c visitors.c
            removals.c stored_avatars.c survey.c waiting.c
    LINKS throng_compress throng_entities_json throng_game throng_schema_values throng_store throng_post
          throng_accounts throng_table_store)
