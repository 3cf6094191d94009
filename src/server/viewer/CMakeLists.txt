throng_module(viewer SOURCES viewer.c LINKS throng_geometry_json throng_net throng_record)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/replay.js ${PROJECT_SOURCE_DIR}/web/replay/main.ts
              OPTIONS --minify --format=esm)
throng_embed(throng_viewer replay_script ${CMAKE_CURRENT_BINARY_DIR}/replay.js)
throng_embed(throng_viewer replay_page ${PROJECT_SOURCE_DIR}/web/replay/index.html)
