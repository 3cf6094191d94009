throng_module(schema SOURCES quantise.c schema.c schema_wire.c LINKS throng_core)
if(THRONG_CLIENT_ONLY)
    return()
endif()

throng_module(schema_tools
    SOURCES columns.c emit_c.c emit_c_rows.c emit_c_values.c emit_csharp.c emit_gdscript.c
            emit_names.c emit_typescript.c expectations.c parse.c parse_changes.c parse_default.c
            parse_field.c parse_rows.c
    LINKS throng_schema throng_base)

throng_module(schema_values
    SOURCES convert.c json.c lineage.c payload.c
    LINKS throng_base throng_compress throng_schema throng_wire PkgConfig::jansson
          PkgConfig::sodium)
