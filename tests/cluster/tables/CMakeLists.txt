throng_test(table_store SOURCES test_table_store.c LINKS throng_table_store)
throng_script_test(table_store_postgres postgres.mjs LABELS services)
