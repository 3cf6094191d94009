add_library(fuzz_common OBJECT EXCLUDE_FROM_ALL fuzz.c)
target_include_directories(fuzz_common PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_compile_definitions(fuzz_common PUBLIC SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(fuzz_common PUBLIC throng_base)
add_library(fuzz_web OBJECT EXCLUDE_FROM_ALL mock_web.c)
target_link_libraries(fuzz_web PUBLIC fuzz_common PkgConfig::curl PkgConfig::jansson)
add_custom_target(fuzz_all)

# fuzz_target(NAME [SOURCES ...] LINKS ...): NAME.c, as the program fuzz_NAME under the `fuzz`
# preset. The other presets build nothing, and only describe it for clang-tidy. SOURCES spare
# the build the rest of their modules.
function(fuzz_target name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINKS")
    if(THRONG_SANITIZE MATCHES fuzzer)
        add_executable(fuzz_${name} ${name}.c ${arg_SOURCES})
        target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
        add_dependencies(fuzz_all fuzz_${name})
    else()
        add_library(fuzz_${name} OBJECT EXCLUDE_FROM_ALL ${name}.c)
    endif()
    target_link_libraries(fuzz_${name} PRIVATE fuzz_common ${arg_LINKS})
endfunction()

set(src ${PROJECT_SOURCE_DIR}/src)
fuzz_target(client LINKS hamlet throng_schema_values)
fuzz_target(http LINKS throng_net)
fuzz_target(local_log LINKS throng_log)
fuzz_target(log LINKS hamlet throng_steering)
fuzz_target(maps LINKS throng_loaded_map)
fuzz_target(models LINKS throng_forecast)
fuzz_target(netcode LINKS throng_netcode)
fuzz_target(overlay SOURCES ${src}/overlay/host/chat.c ${src}/overlay/host/key_file.c
            LINKS throng_overlay_sim PkgConfig::jansson)
fuzz_target(puzzles
    SOURCES ${src}/content/catalog/position.c ${src}/content/catalog/token.c
            ${src}/content/puzzle/input/board_file.c ${src}/platform/net/credential.c
    LINKS throng_puzzle throng_sheet PkgConfig::sodium)
fuzz_target(quests LINKS throng_quest)
fuzz_target(redis LINKS throng_redis_log)
fuzz_target(releases LINKS throng_release)
fuzz_target(replies LINKS hamlet)
fuzz_target(schedulers LINKS fuzz_web throng_launch throng_nomad)
fuzz_target(sheets LINKS throng_forecast_input throng_overlay_sim)
fuzz_target(stored LINKS hamlet throng_keeper throng_log_files throng_record throng_steering)
fuzz_target(tables LINKS throng_stand throng_table_store)
fuzz_target(tokens
    SOURCES ${src}/server/api/identity.c ${src}/server/api/text.c ${src}/server/providers.c
    LINKS fuzz_web throng_keeper throng_net throng_oidc)
fuzz_target(worlds LINKS throng_schema_values throng_steering)
if(THRONG_QUAKE)
    set(shim ${PROJECT_SOURCE_DIR}/bridges/quake/shim)
    fuzz_target(quake SOURCES ../bridges/quake/arena.c ${shim}/console.c ${shim}/seats.c
                LINKS throng_quake_client throng_quake_mirror PkgConfig::cmocka)
endif()
