throng_script_test(soak soak.mjs LABELS services)
