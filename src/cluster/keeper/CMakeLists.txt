throng_module(keeper
    SOURCES account_rows.c chains.c cuts.c deliveries.c deputy.c desk_watch.c fault_rows.c
            identity.c keeper.c looks.c migrations.c orders.c parts.c porter.c recall.c removals.c
            requests.c save.c scribe.c stored_avatars.c survey.c transactions.c upgrade.c verdicts.c
            visitors.c waiting.c
    LINKS throng_accounts throng_compress throng_entities_json throng_game throng_post
          throng_schema_values throng_store throng_table_store)
