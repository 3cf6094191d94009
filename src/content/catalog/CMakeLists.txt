throng_module(catalog
    SOURCES
        card.c glicko.c position.c scale.c shelves.c
        catalog.c tables.c import.c
        answer.c attempt.c call.c game_call.c hint.c history.c next.c player.c workbench.c
        campaign.c outlook.c planner.c recipe.c stocker.c task.c
        analysis_players.c analysis_tasks.c sample.c
    LINKS throng_forecast throng_launch throng_puzzle throng_report throng_sheet throng_store)

throng_module(puzzle_service SOURCES gauges.c lane.c service.c token.c
              LINKS throng_catalog throng_net)
set(web ${PROJECT_SOURCE_DIR}/web/puzzles)
foreach(page play design)
    throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/${page}.js ${web}/${page}.ts)
    throng_embed(throng_puzzle_service puzzle_${page}_script ${CMAKE_CURRENT_BINARY_DIR}/${page}.js)
    throng_embed(throng_puzzle_service puzzle_${page}_html ${web}/${page}.html)
endforeach()
throng_embed(throng_puzzle_service puzzle_css ${web}/puzzles.css)
throng_embed(throng_puzzle_service puzzle_openapi ${PROJECT_SOURCE_DIR}/docs/openapi-puzzles.yaml)
