throng_module(catalog
    SOURCES
        call.c capped.c card.c catalog.c daily.c designed.c glicko.c journal.c position.c puzzles.c
        records.c scale.c shelves.c tables.c
        design/analyse.c design/entries.c design/import.c design/series.c design/settings.c
        play/answer.c play/attempt.c play/deal.c play/game_call.c play/hint.c play/history.c
        play/next.c play/privacy.c play/rating.c play/series.c
        report/distribution.c report/generation.c report/players.c
        stock/campaign.c stock/first_stock.c stock/planner.c stock/recipe.c stock/stocker.c
        stock/survey.c stock/task.c
    LINKS throng_forecast throng_launch throng_puzzle throng_report throng_sheet throng_store
          throng_worker)

throng_module(puzzle_service
    SOURCES service/catalog_thread.c service/metrics.c service/service.c token.c
    LINKS throng_catalog throng_net)
set(web ${PROJECT_SOURCE_DIR}/web/puzzles)
foreach(page play design)
    throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/${page}.js ${web}/${page}.ts)
    throng_embed(throng_puzzle_service puzzle_${page}_script ${CMAKE_CURRENT_BINARY_DIR}/${page}.js)
    throng_embed(throng_puzzle_service puzzle_${page}_html ${web}/${page}.html)
endforeach()
throng_embed(throng_puzzle_service puzzle_css ${web}/puzzles.css)
throng_embed(throng_puzzle_service puzzle_openapi ${PROJECT_SOURCE_DIR}/docs/openapi-puzzles.yaml)
