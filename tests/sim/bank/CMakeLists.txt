throng_world(bank SOURCES bank.c)
