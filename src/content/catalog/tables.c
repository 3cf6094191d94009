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

    /* records.c writes `taste`. */
    "CREATE TABLE catalog_players (number BIGSERIAL PRIMARY KEY, name TEXT NOT NULL,"
    " kind TEXT NOT NULL, rating DOUBLE PRECISION, deviation DOUBLE PRECISION,"
    " volatility DOUBLE PRECISION, form DOUBLE PRECISION, level BIGINT, levelled_ms BIGINT,"
    " attempts_at_level BIGINT, attempts BIGINT, solved BIGINT, last_attempt BIGINT,"
    " open_attempt BIGINT, taste BYTEA, UNIQUE (name, kind));"
    "CREATE TABLE catalog_levellings (player BIGINT NOT NULL, from_level BIGINT NOT NULL,"
    " to_level BIGINT NOT NULL, at_ms BIGINT NOT NULL, took_ms BIGINT NOT NULL,"
    " attempts BIGINT NOT NULL);"

    /* A player's attempts are a chain through `previous`, which spares each one an index entry
       at a random place. */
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

    /* Version 2. journal.h describes the first of these, and records.h the next two. */
    "CREATE TABLE catalog_journal (number BIGSERIAL PRIMARY KEY, stamp BIGINT NOT NULL,"
    " lap_began BIGINT NOT NULL, needed_from BIGINT NOT NULL, entry BYTEA NOT NULL,"
    " checksum BYTEA NOT NULL);"

    "CREATE TABLE catalog_results (puzzle BIGINT PRIMARY KEY,"
    " rating_offset DOUBLE PRECISION NOT NULL, deviation DOUBLE PRECISION NOT NULL,"
    " served BIGINT NOT NULL, ended BIGINT NOT NULL, solved BIGINT NOT NULL) WITHOUT ROWID;"
    "INSERT INTO catalog_results SELECT number, rating_offset, deviation, served, ended, solved"
    " FROM catalog_puzzles WHERE served > 0;"
    "ALTER TABLE catalog_puzzles DROP COLUMN rating_offset;"
    "ALTER TABLE catalog_puzzles DROP COLUMN deviation;"
    "ALTER TABLE catalog_puzzles DROP COLUMN served;"
    "ALTER TABLE catalog_puzzles DROP COLUMN ended;"
    "ALTER TABLE catalog_puzzles DROP COLUMN solved;"

    /* `edition` grows whenever one of a kind's puzzles is designed, retired or restored. */
    "ALTER TABLE catalog_kinds ADD COLUMN edition BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE catalog_puzzles ADD COLUMN is_designed BIGINT NOT NULL DEFAULT 0;"
    "ALTER TABLE catalog_puzzles ADD COLUMN is_retired BIGINT NOT NULL DEFAULT 0;"
    "UPDATE catalog_puzzles SET is_designed = 1 WHERE name IS NOT NULL OR caps IS NOT NULL;"
    "CREATE INDEX catalog_puzzles_curated ON catalog_puzzles (kind, number)"
    " WHERE is_designed + is_retired > 0;"

    /* Of the row's bytes, as in the journal. */
    "ALTER TABLE catalog_kinds ADD COLUMN checksum BYTEA;"
    "ALTER TABLE catalog_players ADD COLUMN checksum BYTEA;"
    "UPDATE catalog_kinds SET checksum = sha256(scale);"
    "UPDATE catalog_players SET checksum = sha256(taste);"

    "CREATE TABLE catalog_met (player BIGINT, mark BIGINT, PRIMARY KEY (player, mark))"
    " WITHOUT ROWID;"
    "INSERT INTO catalog_met SELECT player, twin FROM catalog_attempts ORDER BY player, twin;"
    "INSERT INTO catalog_met SELECT a.player, a.puzzle FROM catalog_attempts a"
    " JOIN catalog_puzzles z ON z.number = a.puzzle WHERE z.is_designed = 1;"

    /* Attempts lose their unique key, which SQLite can drop only with its table. */
    "CREATE TABLE catalog_attempts_2 (number BIGSERIAL PRIMARY KEY, player BIGINT NOT NULL,"
    " previous BIGINT NOT NULL, puzzle BIGINT NOT NULL, is_rated BIGINT NOT NULL,"
    " cap BIGINT NOT NULL, wanted_level BIGINT NOT NULL, exhausted BIGINT NOT NULL,"
    " puzzle_rating DOUBLE PRECISION NOT NULL, rating_before DOUBLE PRECISION NOT NULL,"
    " started_ms BIGINT NOT NULL, hints TEXT, ended_ms BIGINT, outcome BIGINT NOT NULL DEFAULT 0,"
    " moves TEXT, score DOUBLE PRECISION, rating DOUBLE PRECISION, deviation DOUBLE PRECISION,"
    " level BIGINT);"
    "INSERT INTO catalog_attempts_2 SELECT number, player, previous, puzzle, 1, cap, wanted_level,"
    " exhausted, puzzle_rating, rating_before, started_ms, hints, ended_ms, outcome, moves, score,"
    " rating, deviation, level FROM catalog_attempts;"
    "DROP TABLE catalog_attempts;"
    "ALTER TABLE catalog_attempts_2 RENAME TO catalog_attempts;"

    /* `pack` is the name as catalog_fold gives it. Places count from 1. */
    "CREATE TABLE catalog_packs (pack TEXT PRIMARY KEY, name TEXT NOT NULL, kind TEXT NOT NULL)"
    " WITHOUT ROWID;"
    "CREATE TABLE catalog_pack_puzzles (pack TEXT, place BIGINT, puzzle BIGINT NOT NULL,"
    " PRIMARY KEY (pack, place)) WITHOUT ROWID;"
    /* `day` reads 2027-01-31. */
    "CREATE TABLE catalog_days (kind TEXT, day TEXT, puzzle BIGINT NOT NULL,"
    " PRIMARY KEY (kind, day)) WITHOUT ROWID;"
    /* The latest attempt at a puzzle that a player asked for. `series` is "link", "day " and the
       day, or "pack " and the pack. `was_solved` tells of the attempts before it. */
    "CREATE TABLE catalog_progress (player BIGINT, series TEXT, puzzle BIGINT,"
    " attempt BIGINT NOT NULL, was_solved BIGINT NOT NULL, PRIMARY KEY (player, series, puzzle))"
    " WITHOUT ROWID;",
    NULL,
};
