pkg_check_modules(postgres REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(sqlite REQUIRED IMPORTED_TARGET sqlite3)

throng_module(store
    SOURCES backup.c batch.c made_tables.c postgres.c sqlite.c sqlite_files.c store.c
    LINKS throng_base PkgConfig::postgres PkgConfig::sodium PkgConfig::sqlite Threads::Threads)
