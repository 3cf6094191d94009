# Bundling TypeScript, and embedding files in the program.

find_program(ESBUILD esbuild REQUIRED)

# throng_bundle(OUTPUT ENTRY [DEPENDS ...] [OPTIONS ...]): one script from a TypeScript entry point.
function(throng_bundle output entry)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "DEPENDS;OPTIONS")
    cmake_path(ABSOLUTE_PATH entry)
    cmake_path(GET entry PARENT_PATH folder)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.ts ${PROJECT_SOURCE_DIR}/web/*.ts
                                                ${PROJECT_SOURCE_DIR}/clients/typescript/*.ts)
    add_custom_command(
        OUTPUT ${output}
        COMMAND ${ESBUILD} ${entry} --bundle --target=es2022 --log-level=warning
                --outfile=${output} ${arg_OPTIONS}
        DEPENDS ${sources} ${arg_DEPENDS}
        VERBATIM)
endfunction()

# throng_embed(TARGET SYMBOL FILE): gives TARGET `extern const char SYMBOL[]`, the file's text.
function(throng_embed target symbol file)
    cmake_path(ABSOLUTE_PATH file)
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
    file(CONFIGURE OUTPUT ${source} CONTENT [[
__asm__(".section .rodata\n.global @symbol@\n.hidden @symbol@\n"
        "@symbol@:\n.incbin \"@file@\"\n.byte 0\n.previous\n");
]] @ONLY)
    set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS ${file})
    target_sources(${target} PRIVATE ${source})
endfunction()
