throng_module(accounts
    SOURCES accounts.c characters.c erasure.c search.c staff.c
    LINKS throng_entities_json throng_game throng_sheet throng_store)
