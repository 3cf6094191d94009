if(THRONG_ENGINES)
    throng_script_test(client_engines engines.mjs LABELS services)
    throng_script_test(client_starters starters.mjs LABELS services)
endif()
