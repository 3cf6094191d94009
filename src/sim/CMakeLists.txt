throng_module(stand
    SOURCES ledger.c oracle.c players.c slow_link.c stand.c
    LINKS throng_keeper throng_client throng_director throng_mirror throng_shard)
throng_module(trial SOURCES audit.c harm.c trial.c LINKS throng_stand)
