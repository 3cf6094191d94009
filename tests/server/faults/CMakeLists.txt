throng_script_test(faults faults.mjs LABELS services)
