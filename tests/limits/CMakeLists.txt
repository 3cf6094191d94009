# A cap on memory does not go with the sanitizers.
throng_script_test(limits_files files.mjs LABELS heavy)
throng_script_test(limits_clients clients.mjs LABELS heavy)
throng_script_test(limits_requests requests.mjs LABELS heavy)
throng_script_test(limits_routes routes.mjs LABELS heavy)
throng_script_test(limits_arguments arguments.mjs LABELS heavy)
