throng_script_test(simulate simulate.test.mjs)
throng_script_test(bench_commands bench.test.mjs)
throng_script_test(simulate_rules rules.mjs LABELS heavy)
throng_script_test(bench_battle battle.test.mjs LABELS heavy)
