throng_module(post SOURCES channels.c cut.c desk_records.c flows.c records.c LINKS throng_follower)
