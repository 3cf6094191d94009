throng_module(overlay_report SOURCES comparison.c pictures.c LINKS throng_overlay_sim throng_report)
