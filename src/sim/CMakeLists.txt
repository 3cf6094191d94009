throng_module(stand
    SOURCES ledger.c moment.c oracle.c players.c slow_link.c stand.c stand_releases.c
    LINKS throng_keeper throng_client throng_director throng_mirror throng_shard)
throng_module(kit SOURCES kit.c kit_players.c kit_reading.c LINKS throng_stand)
throng_module(trial
    SOURCES audit.c bugs.c harm.c module_memory.c playtest.c random_inputs.c trial.c
    LINKS throng_kit)

# A game's module finds in it all that it would find in the program.
throng_library(test "Runs a game's world in a test" throng_client throng_game throng_geometry
               throng_kit throng_loaded_map throng_puzzle throng_quest throng_shard)
