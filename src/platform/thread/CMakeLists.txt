throng_module(worker SOURCES background.c job_queue.c timer.c worker.c
              LINKS throng_base PkgConfig::uv)
