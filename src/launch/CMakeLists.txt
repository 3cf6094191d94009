throng_module(launch SOURCES batch.c htcondor.c local.c slurm.c LINKS throng_base)
