throng_module(launch SOURCES batch.c htcondor.c local.c slurm.c LINKS throng_base)
throng_module(nomad SOURCES nomad.c LINKS throng_web_client)
