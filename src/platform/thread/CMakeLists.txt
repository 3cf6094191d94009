throng_module(worker SOURCES job_queue.c worker.c LINKS throng_base PkgConfig::uv)
