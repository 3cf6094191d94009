throng_script_test(replay_page replay_page.mjs LABELS services)
throng_script_test(crash_files crash_files.mjs LABELS heavy)
