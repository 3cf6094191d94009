target_sources(throng PRIVATE
    admin.c bots.c director.c link_flags.c local_world.c mirror.c node.c run.c schema.c serving.c simulate.c)
target_link_libraries(throng PRIVATE throng_host throng_launch throng_trial throng_bots)
throng_export(throng throng_client throng_game throng_geometry throng_shard)

add_executable(throng_schema_tool ../command.c ../output.c schema.c schema_tool.c)
target_link_libraries(throng_schema_tool PRIVATE throng_schema_tools PkgConfig::jansson)
