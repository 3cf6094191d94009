throng_test(store SOURCES test_store.c LINKS throng_store Threads::Threads)
throng_script_test(store_postgres postgres.test.mjs LABELS services)
