throng_test(views SOURCES random_game.c test_views.c LINKS throng_stand)
if(TARGET test_views)
    add_test(NAME views_many COMMAND test_views 30)
    throng_test_properties(views_many heavy)
endif()
throng_test(mirror_parts SOURCES test_parts.c LINKS throng_mirror)

set(generated ${PROJECT_BINARY_DIR}/generated/parade)
add_custom_command(
    OUTPUT ${generated}/parade_schema.h
    COMMAND throng_schema_tool ${CMAKE_CURRENT_SOURCE_DIR}/parade/schema.yaml
            --c ${generated}/parade_schema.h
    DEPENDS throng_schema_tool parade/schema.yaml
    VERBATIM)
throng_test(crowds SOURCES ${generated}/parade_schema.h parade.c test_crowds.c LINKS throng_stand)
if(TARGET test_crowds)
    target_include_directories(test_crowds PRIVATE ${generated})
    add_test(NAME crowds_slow COMMAND test_crowds slow)
    throng_test_properties(crowds_slow heavy)
endif()
