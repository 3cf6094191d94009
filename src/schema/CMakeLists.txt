throng_module(schema SOURCES quantise.c schema.c schema_wire.c LINKS throng_core)

throng_module(schema_tools
    SOURCES emit_c.c emit_c_values.c emit_typescript.c expectations.c parse.c parse_field.c
    LINKS throng_schema throng_base)
