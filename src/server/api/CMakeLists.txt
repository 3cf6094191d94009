throng_module(api
    SOURCES accounts.c admin.c areas.c backend.c console.c faults.c identity.c join.c map.c
            metrics.c operator.c page.c privacy.c releases.c routes.c sign_in.c staff.c text.c
    LINKS throng_geometry_json throng_host throng_report)
throng_embed(throng_api openapi_document ${PROJECT_SOURCE_DIR}/docs/openapi.yaml)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/sdk.js ${PROJECT_SOURCE_DIR}/clients/typescript/index.ts
              OPTIONS --format=esm)
throng_embed(throng_api sdk_script ${CMAKE_CURRENT_BINARY_DIR}/sdk.js)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/console.js ${PROJECT_SOURCE_DIR}/web/console/main.ts
              OPTIONS --minify --format=esm)
throng_embed(throng_api console_script ${CMAKE_CURRENT_BINARY_DIR}/console.js)
throng_embed(throng_api console_page ${PROJECT_SOURCE_DIR}/web/console/index.html)
throng_embed(throng_api console_css ${PROJECT_SOURCE_DIR}/web/console/style.css)
