throng_module(post SOURCES channels.c cut.c flows.c records.c LINKS throng_follower)
