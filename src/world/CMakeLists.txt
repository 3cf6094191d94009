throng_module(world
    SOURCES entity.c family.c follower.c grid.c listing.c table.c
    LINKS throng_log throng_schema)
throng_module(world_json SOURCES describe.c LINKS throng_schema_values throng_world)
