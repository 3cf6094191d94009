throng_module(path SOURCES mesh.c path.c search.c LINKS throng_geometry throng_base)
