throng_module(table_clerk
    SOURCES clerk.c held.c overlay.c questions.c rows.c
    LINKS throng_post throng_schema_tools throng_schema_values)
throng_module(table_store
    SOURCES convert.c stored.c tables.c tree.c
    LINKS throng_schema_values throng_store throng_table_clerk)
