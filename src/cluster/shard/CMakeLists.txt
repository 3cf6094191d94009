throng_module(shard
    SOURCES accounts.c areas.c calls.c census.c chase.c crowds.c desks.c directory.c entities.c
            environment.c events.c faults.c fields.c groups.c inbox.c instances.c migration.c
            node.c outside.c placement.c places.c publish.c queries.c rewind.c routing.c scope.c
            seating.c sessions.c squares.c shard.c stream.c tables.c timers.c visits.c
    LINKS throng_game throng_post throng_table_clerk)
