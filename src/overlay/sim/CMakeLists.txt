throng_module(overlay_sim
    SOURCES baselines.c calendar.c churn.c crowd.c experiment.c graph.c latency.c mobility.c
            oscar.c population.c swarm.c trace.c truth.c
    LINKS throng_overlay throng_sheet)
