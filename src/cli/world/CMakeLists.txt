target_sources(throng PRIVATE
    admin.c admin_accounts.c admin_faults.c admin_privacy.c admin_releases.c admin_staff.c
    admin_steering.c backup.c bots.c director.c front.c hosting.c keeper.c link_flags.c mirror.c
    new.c node.c replay.c rerun.c run.c schema.c simulate.c simulate_guard.c sudden_exit.c
    test.c)
target_link_libraries(throng PRIVATE throng_api throng_backup throng_local_world throng_puzzle_service
                                     throng_starter throng_trial throng_viewer)
throng_export(throng throng_client throng_game throng_geometry throng_kit throng_shard)

add_executable(throng_schema_tool ../command.c ../output.c ../output_files.c ../units.c schema.c
                                  schema_tool.c)
target_link_libraries(throng_schema_tool PRIVATE throng_schema_tools PkgConfig::jansson)

# What `throng new` writes.
set(starter ${PROJECT_SOURCE_DIR}/examples/starter)
add_library(throng_starter STATIC)
throng_embed(throng_starter starter_cmake ${starter}/CMakeLists.txt)
throng_embed(throng_starter starter_page ${starter}/page/index.html)
throng_embed(throng_starter starter_schema ${starter}/schema.yaml)
throng_embed(throng_starter starter_script ${starter}/page/game.js)
throng_embed(throng_starter starter_server ${starter}/server.c)
throng_embed(throng_starter starter_test ${starter}/test.c)
throng_embed(throng_starter starter_world ${starter}/world.yaml)
