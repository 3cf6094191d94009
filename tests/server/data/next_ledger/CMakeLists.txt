throng_world(next_ledger SOURCES ../../processes/ledger.c)
