throng_module(entities
    SOURCES conversion.c copies.c entity.c family.c grid.c listing.c table.c
    LINKS throng_base throng_log_wire throng_schema_values PkgConfig::sodium)
throng_module(entities_json SOURCES describe.c LINKS throng_entities throng_schema_values)
