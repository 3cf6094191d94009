throng_script_test(realm_page page.mjs LABELS services)
throng_script_test(realm_python python.mjs LABELS services)
throng_script_test(realm_shrine shrine.mjs LABELS services)
