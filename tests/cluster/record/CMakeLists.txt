throng_script_test(replay_page replay_page.mjs LABELS services)
