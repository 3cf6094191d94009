# The protocol core ships inside games, so it needs only libc and libsodium.
throng_module(overlay
    SOURCES beat.c beats.c contacts.c delaunay.c density_map.c donut.c gossip.c introductions.c
            membership.c motion.c parcel.c peer.c recent.c remote.c routing.c shortcuts.c wire.c
    LINKS throng_core PkgConfig::sodium)
throng_library(overlay "A peer-to-peer overlay for worlds without servers" throng_overlay)

add_subdirectory(sim)
add_subdirectory(host)
add_subdirectory(report)
