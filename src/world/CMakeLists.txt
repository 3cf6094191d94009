throng_module(world SOURCES entity.c follower.c grid.c table.c LINKS throng_log throng_schema)
