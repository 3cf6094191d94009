if(THRONG_ENGINES)
    throng_script_test(client_engines engines.mjs LABELS services)
endif()
