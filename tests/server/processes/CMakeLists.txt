throng_world(ledger SOURCES ledger.c)

throng_script_test(cluster_failures failures.mjs LABELS services)
throng_script_test(cluster_changes changes.mjs LABELS services)
throng_script_test(cluster_clocks clocks.mjs LABELS services)
throng_script_test(cluster_two_hosts two_hosts.mjs LABELS services)
throng_script_test(cluster_health health.mjs LABELS services)
throng_script_test(cluster_keys keys.mjs LABELS services)
throng_script_test(cluster_redis redis_cluster.mjs LABELS services)
