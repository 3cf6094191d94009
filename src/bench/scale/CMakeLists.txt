throng_module(bench_scale
    SOURCES chart.c members.c redis_trio.c roles.c scale.c seats.c
    LINKS throng_launch throng_packet_floor throng_redis_log throng_report throng_stand)
