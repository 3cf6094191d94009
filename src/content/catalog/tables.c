/* The catalog's tables. Times are Unix milliseconds. */
#include "content/catalog/catalog.h"

const char *const catalog_migrations[] = {
    /* `scale` is a rating_scale. */
    "CREATE TABLE catalog_kinds (kind TEXT PRIMARY KEY, aim DOUBLE PRECISION NOT NULL,"
    " rule BIGINT NOT NULL, cap BIGINT NOT NULL, reserve BIGINT NOT NULL, scale BYTEA NOT NULL);"

    "CREATE TABLE catalog_puzzles (number BIGSERIAL PRIMARY KEY, kind TEXT NOT NULL,"
    " id TEXT NOT NULL UNIQUE, board TEXT NOT NULL, solution TEXT NOT NULL, caps TEXT, name TEXT,"
    " twin BIGINT NOT NULL, difficulty DOUBLE PRECISION NOT NULL,"
    " alternatives DOUBLE PRECISION NOT NULL, is_unique BIGINT NOT NULL,"
    " level BIGINT NOT NULL, pieces BIGINT NOT NULL,"
    " pieces_used BIGINT NOT NULL, skill_moves BIGINT NOT NULL, busiest BIGINT NOT NULL,"
    " directions BIGINT NOT NULL, rating_offset DOUBLE PRECISION NOT NULL DEFAULT 0,"
    " deviation DOUBLE PRECISION NOT NULL, served BIGINT NOT NULL DEFAULT 0,"
    " ended BIGINT NOT NULL DEFAULT 0, solved BIGINT NOT NULL DEFAULT 0);"
    "CREATE INDEX catalog_puzzles_by_level ON catalog_puzzles (kind, level, number);"

    /* Of the puzzles `stocked`, `dealt` have gone to somebody, and `served` counts every time. */
    "CREATE TABLE catalog_levels (kind TEXT, level BIGINT, stocked BIGINT NOT NULL,"
    " dealt BIGINT NOT NULL DEFAULT 0, served BIGINT NOT NULL DEFAULT 0,"
    " PRIMARY KEY (kind, level)) WITHOUT ROWID;"
    "CREATE TABLE catalog_use (kind TEXT, minute BIGINT, served BIGINT NOT NULL,"
    " PRIMARY KEY (kind, minute)) WITHOUT ROWID;"

    /* player.c writes `taste`. */
    "CREATE TABLE catalog_players (number BIGSERIAL PRIMARY KEY, name TEXT NOT NULL,"
    " kind TEXT NOT NULL, rating DOUBLE PRECISION, deviation DOUBLE PRECISION,"
    " volatility DOUBLE PRECISION, form DOUBLE PRECISION, level BIGINT, levelled_ms BIGINT,"
    " attempts_at_level BIGINT, attempts BIGINT, solved BIGINT, last_attempt BIGINT,"
    " open_attempt BIGINT, taste BYTEA, UNIQUE (name, kind));"
    "CREATE TABLE catalog_levellings (player BIGINT NOT NULL, from_level BIGINT NOT NULL,"
    " to_level BIGINT NOT NULL, at_ms BIGINT NOT NULL, took_ms BIGINT NOT NULL,"
    " attempts BIGINT NOT NULL);"

    /* A player's attempts are a chain through `previous`, which spares each one a second index at a
       random place. The unique key is what makes a repeat impossible. */
    "CREATE TABLE catalog_attempts (number BIGSERIAL PRIMARY KEY, player BIGINT NOT NULL,"
    " previous BIGINT NOT NULL, puzzle BIGINT NOT NULL, twin BIGINT NOT NULL, cap BIGINT NOT NULL,"
    " wanted_level BIGINT NOT NULL, exhausted BIGINT NOT NULL,"
    " puzzle_rating DOUBLE PRECISION NOT NULL, rating_before DOUBLE PRECISION NOT NULL,"
    " started_ms BIGINT NOT NULL, hints TEXT, ended_ms BIGINT, outcome BIGINT NOT NULL DEFAULT 0,"
    " moves TEXT, score DOUBLE PRECISION, rating DOUBLE PRECISION, deviation DOUBLE PRECISION,"
    " level BIGINT, UNIQUE (player, twin));"

    /* `place` says whose it is to resume. */
    "CREATE TABLE catalog_campaigns (number BIGSERIAL PRIMARY KEY, place TEXT NOT NULL,"
    " system TEXT NOT NULL, workers BIGINT NOT NULL, started_ms BIGINT NOT NULL, ended_ms BIGINT);"
    "CREATE TABLE catalog_tasks (number BIGSERIAL PRIMARY KEY, campaign BIGINT NOT NULL,"
    " kind TEXT NOT NULL, recipe TEXT NOT NULL, level BIGINT NOT NULL, work TEXT NOT NULL,"
    " state BIGINT NOT NULL DEFAULT 0, job TEXT, failures BIGINT NOT NULL DEFAULT 0,"
    " overdue BIGINT NOT NULL DEFAULT 0, submitted_ms BIGINT, started_ms BIGINT, ended_ms BIGINT,"
    " cpu_s DOUBLE PRECISION, explored BIGINT, found BIGINT);"
    "CREATE INDEX catalog_tasks_by_campaign ON catalog_tasks (campaign);"
    "CREATE TABLE catalog_finds (task BIGINT, level BIGINT, added BIGINT NOT NULL,"
    " PRIMARY KEY (task, level)) WITHOUT ROWID;",
    NULL,
};
