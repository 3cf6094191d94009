throng_module(overlay_host SOURCES chat.c key_file.c page.c resident.c
              LINKS throng_overlay throng_net)

set(web ${PROJECT_SOURCE_DIR}/web/overlay)
throng_bundle(${CMAKE_CURRENT_BINARY_DIR}/overlay.js ${web}/main.ts)
throng_embed(throng_overlay_host overlay_script ${CMAKE_CURRENT_BINARY_DIR}/overlay.js)
throng_embed(throng_overlay_host overlay_html ${web}/index.html)
throng_embed(throng_overlay_host overlay_css ${web}/overlay.css)
throng_embed(throng_overlay_host overlay_openapi ${PROJECT_SOURCE_DIR}/docs/openapi-overlay.yaml)
