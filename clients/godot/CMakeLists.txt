throng_engine_files(godot_addon ${CMAKE_CURRENT_SOURCE_DIR}/addon godot/addons/throng)
throng_engine_files(godot_starter ${PROJECT_SOURCE_DIR}/examples/starter/godot starters/godot)
throng_engine_licences(godot/addons/throng)
throng_engine_library(godot_extension throng-godot godot/addons/throng/bin
    extension/extension.c extension/methods.c extension/values.c extension/variant.c)
