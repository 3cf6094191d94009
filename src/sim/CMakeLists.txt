throng_module(stand
    SOURCES players.c slow_link.c stand.c
    LINKS throng_client throng_director throng_mirror throng_shard)
