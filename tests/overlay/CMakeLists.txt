pkg_check_modules(qhull REQUIRED IMPORTED_TARGET qhull_r)
set(links throng_overlay_sim PkgConfig::qhull)

throng_test(overlay_parts SOURCES test_parts.c qhull.c LINKS ${links})
throng_test(overlay_protocol SOURCES test_protocol.c qhull.c scene.c LINKS ${links})
throng_test(overlay_bad_input SOURCES test_bad_input.c qhull.c scene.c LINKS ${links})
throng_test(overlay_repair SOURCES test_repair.c qhull.c scene.c LINKS ${links} LABELS heavy)

throng_script_test(overlay_simulate simulate.mjs)
throng_script_test(overlay_peer peer.mjs)
throng_script_test(overlay_strategies strategies.mjs LABELS heavy)
throng_script_test(overlay_fifty_peers fifty_peers.mjs LABELS heavy)
throng_script_test(overlay_pages pages.mjs LABELS services)
