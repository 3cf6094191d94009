throng_test(store SOURCES test_store.c LINKS throng_store Threads::Threads)
throng_script_test(store_postgres postgres.test.mjs LABELS services)
throng_test(store_hurried SOURCES test_hurried.c LINKS throng_store LABELS threads)
