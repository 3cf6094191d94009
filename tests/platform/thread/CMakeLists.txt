throng_test(worker SOURCES test_worker.c LINKS throng_worker LABELS threads)
