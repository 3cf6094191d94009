throng_world(bank SOURCES bank.c)

throng_test(upgrade SOURCES test_upgrade.c LINKS throng_keeper throng_stand)
throng_test(storm SOURCES test_storm.c LINKS throng_keeper throng_stand)
if(TARGET test_storm)
    throng_export(test_storm throng_game throng_geometry throng_shard)
    add_dependencies(test_storm bank)
    add_test(NAME storm_many COMMAND test_storm 60)
    throng_test_properties(storm_many heavy)
endif()

throng_script_test(backend backend.mjs LABELS threads)
throng_script_test(saving saving.mjs)
throng_script_test(saving_cluster cluster.mjs LABELS services)
