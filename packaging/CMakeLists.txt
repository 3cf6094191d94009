# What `cmake --install` and the Debian package hold, beside the program and libraries.

throng_pkg_config(throng "For a game's module, which finds its functions in the program" -lm)

# The program looks for these beside itself, and then here.
foreach(world market next_market realm scale views next_views)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/worlds/${world} DESTINATION lib/throng/worlds)
endforeach()
if(THRONG_ENGINES)
    install(DIRECTORY ${THRONG_ENGINES_FOLDER}/ DESTINATION lib/throng/engines)
endif()
install(DIRECTORY ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/throng PATTERN __pycache__ EXCLUDE)
install(DIRECTORY ../docs/ TYPE DOC)
install(FILES ../CHANGELOG.md TYPE DOC)
install(FILES ../LICENSE TYPE DOC RENAME copyright)
install(FILES throng.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        RENAME throng)
install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_SOURCE_DIR}/manual.sh\" \"$<TARGET_FILE:throng>\"
                              COMMAND gzip -9n OUTPUT_FILE \"${CMAKE_CURRENT_BINARY_DIR}/throng.1.gz\"
                              COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/throng.1.gz DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Throng project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "backend for massively multiplayer worlds")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Throng spreads a game that is written as if for one server over many, and\n\
stocks it with quests and puzzles. This holds the program, the libraries and\n\
their headers, and the examples.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION games)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), gcc | c-compiler, libc6-dev, make")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "postgresql, redis-server")
include(CPack)
