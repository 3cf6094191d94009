throng_script_test(soak soak.mjs LABELS services)

# The example's own sources, within a module that keeps books on them: see game/module.c.
set(realm ${PROJECT_SOURCE_DIR}/examples/realm)
file(GLOB realm_sources CONFIGURE_DEPENDS ${realm}/server/*.c)
set_source_files_properties(${realm}/server/realm.c PROPERTIES
                            COMPILE_DEFINITIONS throng_game_module=realm_module)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${realm}/schema.yaml)
file(READ ${realm}/schema.yaml schema)
add_custom_target(soak_modules)

function(add_to_schema after lines)
    string(REPLACE "\n${after}\n" "\n${after}\n${lines}\n" schema "${schema}")
    set(schema "${schema}" PARENT_SCOPE)
endfunction()

function(add_soak_module name)
    set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/soak/${name})
    file(CONFIGURE OUTPUT ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/schema.yaml CONTENT "${schema}")
    throng_add_game(${name} SCHEMA ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/schema.yaml
                    SOURCES ${realm_sources} game/books.c game/bugs.c game/module.c)
    set_target_properties(${name} PROPERTIES OUTPUT_NAME realm)
    if(THRONG_SANITIZE)
        set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL TRUE)
    endif()
    add_dependencies(soak_modules ${name})
endfunction()

add_to_schema("enums:" "
  deed: [joined, returned, traded, posted, collected, listed, bought, entered_dungeon, looted, used,
         migrated, migrated_twice]")
add_to_schema("entities:" "
  books:
    fields:
      minted: {type: map, key: item_kind, of: u32, max: 4, visible: server}
      burned: {type: map, key: item_kind, of: u32, max: 4, visible: server}
      deeds: {type: map, key: deed, of: u32, max: 16, visible: server}")
add_to_schema("      name: {type: string, max: 64}\n      health: u8                                  # 0 while dead" "
      age: u32
      migrated_from: {type: u32, visible: server}")
add_to_schema("events:" "
  minted: {item: item}
  burned: {item: item}
  done: {deed: deed}")
add_soak_module(soak_first)

# Types have other numbers, and the fields of heroes and of what they trade have other places.
add_to_schema("entities:" "  banner: {fields: {motto: {type: string, max: 16}}}")
add_to_schema("  hero:\n    radius: 0.7\n    fields:" "      stamina: {type: u16, default: 100}")
add_to_schema("  offer:" "    haggles: u64")
add_to_schema("events:" "  fanfare:")
string(REGEX REPLACE "(grant|deposit): {item" "\\1: {wrapped: bool, item" schema "${schema}")
add_soak_module(soak_second)
