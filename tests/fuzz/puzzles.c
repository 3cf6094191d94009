/* Boards, ids, solutions, formulas and tokens as text, files of boards, and saved tables. */
#include "content/catalog/position.h"
#include "content/catalog/token.h"
#include "content/puzzle/drawing.h"
#include "content/puzzle/input/board_file.h"
#include "content/puzzle/kind.h"
#include "content/puzzle/metrics.h"
#include "content/puzzle/table.h"
#include "fuzz/fuzz.h"

#include <xxhash.h>

/* Places in a table's file. */
enum { HEADER_BYTES = 128, LAYER_HEADER_BYTES = 2112, AT_DATA_BYTES = 8, AT_DATA_CHECKSUM = 16 };

static const throng_puzzle_kind *kinds[2];
static const uint8_t key[32];

static void check_spellings(const throng_puzzle_kind *kind, const throng_puzzle_board *board)
{
    throng_puzzle_text text;
    throng_puzzle_text id;
    throng_puzzle_board again;
    kind->print(board, &text);
    g_assert_true(throng_puzzle_parse(kind, text.text, &again, NULL));
    g_assert_true(kind_compare(kind, board, &again) == 0);
    throng_puzzle_id(kind, board, &id);
    g_assert_true(throng_puzzle_parse(kind, id.text, &again, NULL));
    throng_puzzle_id(kind, &again, &text);
    g_assert_cmpstr(id.text, ==, text.text);
    throng_puzzle_report report = {.board = *board, .length = THRONG_PUZZLE_UNKNOWN};
    g_free(drawing_text(kind, &report, false));
}

/* A board or an id, and then a move after each '|'. */
static void board_text(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    g_auto(GStrv) parts = g_strsplit(text, "|", 8);
    for (size_t index = 0; *parts && index < COUNT_OF(kinds); index++) {
        throng_puzzle_board board;
        throng_error error;
        if (!throng_puzzle_parse(kinds[index], *parts, &board, &error))
            continue;
        check_spellings(kinds[index], &board);
        for (char **move = parts + 1; *move; move++) {
            if (throng_puzzle_play(kinds[index], &board, *move, &error))
                check_spellings(kinds[index], &board);
        }
    }
}

/* A board, its caps and a player's answer, parted by '|'. */
static void answer_text(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    g_auto(GStrv) parts = g_strsplit(text, "|", 3);
    position place;
    move_line played;
    throng_error error;
    if (g_strv_length(parts) < 3 || !position_read(kinds[0], parts[0], parts[1], &place, &error))
        return;
    position_print_caps(&place);
    if (position_replay(kinds[0], &place, parts[2], &played, &error))
        g_free(move_line_print(played.moves, played.count));
    json_decref(move_line_json(parts[2]));
}

static void token_text(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    g_free(puzzle_token_read(key, text, 0, &(uint64_t){0}));
}

static void formula_text(cursor in)
{
    g_autofree char *text = fuzz_text(in);
    throng_error error;
    formula read;
    if (formula_read_weights(kinds[0], text, &read, &error))
        formula_weigh(&read, metrics_of(kinds[0]).items);
    if (formula_read_filter(kinds[1], text, &read, &error))
        formula_allows(&read, METRIC_LENGTH, 3);
}

static void file_of_boards(cursor in)
{
    throng_error error;
    GArray *boards = board_file_read(kinds[0], fuzz_write("boards.txt", in), &error);
    if (boards)
        g_array_unref(boards);
}

static void put_checksum(uint8_t *at, const uint8_t *of, size_t size)
{
    uint64_t checksum = XXH3_64bits(of, size);
    memcpy(at, &checksum, sizeof checksum);
}

static void mend_checksums(uint8_t *file, size_t size)
{
    if (size >= HEADER_BYTES)
        put_checksum(file + HEADER_BYTES - 8, file, HEADER_BYTES - 8);
    for (size_t offset = HEADER_BYTES; offset + LAYER_HEADER_BYTES <= size;) {
        uint8_t *layer = file + offset;
        cursor field = cursor_over(layer + AT_DATA_BYTES, 8);
        uint64_t claimed = take_u64(&field);
        offset += LAYER_HEADER_BYTES;
        size_t bytes = MIN(claimed, size - offset);
        put_checksum(layer + AT_DATA_CHECKSUM, file + offset, bytes);
        put_checksum(layer + LAYER_HEADER_BYTES - 8, layer, LAYER_HEADER_BYTES - 8);
        offset += (bytes + 63) / 64 * 64;
    }
}

static void ignore_puzzle(void *context, const throng_puzzle_report *puzzle)
{
    (void)context;
    (void)puzzle;
}

static void use_layer(const throng_puzzle_table *table, uint32_t pieces)
{
    throng_puzzle_solver_options options = {.size = sizeof options, .table = table};
    throng_puzzle_solver *solver = throng_puzzle_solver_create(table->kind, &options, NULL);
    uint64_t entries = table->layers[pieces].bytes * table->method->entries_per_byte;
    rng random = random_stream(1, 0);
    uint32_t solved = 0;
    for (uint64_t entry = 0; solver && entry < entries && solved < 4; entry++) {
        if (table->method->entry_length(table, pieces, entry) <= 0)
            continue;
        throng_puzzle_board board = {0};
        throng_puzzle_move move;
        table->method->entry_board(table, pieces, entry, &random, &board);
        throng_puzzle_solve(solver, &board, 0);
        throng_puzzle_hint(solver, &board, &move);
        solved++;
    }
    throng_puzzle_solver_destroy(solver);

    throng_puzzle_generate_options wanted = {.size = sizeof wanted,
                                             .threads = 1,
                                             .setup = table->setup,
                                             .table = table,
                                             .found = ignore_puzzle};
    wanted.setup.pieces = pieces;
    throng_puzzle_generate(table->kind, &wanted, NULL);
}

static void saved_table(cursor in)
{
    g_autofree uint8_t *file = fuzz_copy(in);
    mend_checksums(file, in.left);
    const char *path = fuzz_write("saved.table", cursor_over(file, in.left));
    for (size_t index = 0; index < COUNT_OF(kinds); index++) {
        throng_error error;
        throng_puzzle_table *table = throng_puzzle_table_open(kinds[index], path, &error);
        for (uint32_t pieces = 0; table && pieces <= TABLE_MAX_PIECES; pieces++) {
            if (throng_puzzle_table_census(table, pieces))
                use_layer(table, pieces);
        }
        throng_puzzle_table_destroy(table);
    }
}

fuzz_parser *const fuzz_parsers[] = {
    board_text, formula_text, file_of_boards, saved_table, answer_text, token_text, NULL};

static void seed_table(const throng_puzzle_kind *kind, throng_puzzle_setup setup)
{
    g_autofree char *path = g_strdup(fuzz_write("seed.table", (cursor){0}));
    throng_puzzle_table_options options = {
        .size = sizeof options, .threads = 1, .setup = setup, .path = path};
    throng_puzzle_table_destroy(throng_puzzle_table_build(kind, &options, NULL));
    fuzz_seed_file(saved_table, path);
}

void fuzz_prepare(void)
{
    kinds[0] = throng_puzzle_find_kind("lunar", NULL);
    kinds[1] = throng_puzzle_find_kind("fling", NULL);
    fuzz_seed_text(board_text, "....A/..B../.C.../...D./....X|e5-up|e2-d2");
    fuzz_seed_text(board_text, "x . a\n. * .\nb . x @b2|a1r");
    fuzz_seed_text(board_text, "lunar-5-2A2-3B1-1C3-X3D");
    fuzz_seed_text(board_text,
                   "o..o.../......./o....../......./......./......./......./.......|a1-right");
    fuzz_seed_text(answer_text, "....A/..B../.C.../...D./....X|e5=2, c2=0|e5-e2 e2-left");
    g_autofree char *token = puzzle_token_write(key, "ada", 1, 1000);
    fuzz_seed_text(token_text, token);
    fuzz_seed_text(formula_text, "length=1, alternatives=-0.5");
    fuzz_seed_text(formula_text, "unique=1, reachable>=100, length<9, choices!=2");
    fuzz_seed_text(file_of_boards, "My boards\n\nx.a/.../b.. # easy\n\nx.a\n...\nb..\n");
    fuzz_seed_text(file_of_boards, "name;board\n\"One; two\";x.a/.../b..\n");
    seed_table(kinds[0], (throng_puzzle_setup){.side = 3, .pieces = 3});
    seed_table(kinds[0], (throng_puzzle_setup){.side = 4, .pieces = 4, .marked = 2});
    seed_table(kinds[1], (throng_puzzle_setup){.pieces = 3});
}
