/* Hints from wherever the player has got to. Grade 1 tells how far the goal is, 2 adds the piece to
   move, and 3 the move. */
#include "content/catalog/capped.h"
#include "content/catalog/play/attempt.h"
#include "content/catalog/play/play.h"
#include "content/puzzle/notation.h"
#include "content/puzzle/report_json.h"

static int32_t find_way_on(const puzzle_attempt *attempt, const position *reached,
                           const move_line *played, throng_puzzle_move *move)
{
    const catalog_kind *kind = attempt->kind;
    position end = attempt->start;
    move_line way;
    position_replay(kind->rules, &end, attempt->given.solution, &way, NULL);
    if (played->count < way.count &&
        memcmp(played->moves, way.moves, played->count * sizeof *way.moves) == 0) {
        *move = way.moves[played->count];
        return (int32_t)(way.count - played->count);
    }
    int32_t length = capped_find_solution(kind->rules, kind->solver, reached, &way);
    if (length > 0)
        *move = way.moves[0];
    return length;
}

/* Asking again at a position costs only for a higher grade, so a retry costs nothing. */
static void charge(catalog *self, puzzle_attempt *attempt, const position *reached, int64_t grade)
{
    throng_puzzle_text board;
    attempt->kind->rules->print(&reached->board, &board);
    if (json_integer_value(json_object_get(attempt->hints, board.text)) >= grade ||
        attempt_help(attempt) >= 1)
        return;
    json_object_set_new(attempt->hints, board.text, json_integer(grade));
    char *hints = json_dumps(attempt->hints, JSON_COMPACT);
    STORE_RUN(self->kept, "UPDATE catalog_attempts SET hints = $2 WHERE number = $1",
              sql_integer(attempt->number), sql_text(hints));
    free(hints);
}

static json_t *hint_json(int64_t grade, int32_t length, throng_puzzle_move move)
{
    json_t *hint = json_pack("{si so so}", "grade", (int)grade, "solvable",
                             report_json_solvable(length), "length", report_json_length(length));
    throng_puzzle_text text;
    throng_puzzle_print_move(move, &text);
    if (length > 0 && grade >= 2)
        json_object_set_new(hint, "piece", json_string(cell_print(move.from).text));
    if (length > 0 && grade >= 3)
        json_object_update_new(hint,
                               json_pack("{ss ss}", "direction",
                                         direction_name(move_direction(move)), "move", text.text));
    return hint;
}

/* Ends the transaction only if it returns false. */
static bool find_open(catalog *self, const catalog_call *call, store_access access,
                      puzzle_attempt *attempt, catalog_reply *refusal)
{
    catalog_begin(self, access);
    bool found = attempt_find(self, call, attempt, refusal);
    if (found && attempt->outcome == ATTEMPT_OPEN)
        return true;
    if (found) {
        *refusal = reply_error(409, "this attempt has ended");
        json_object_set_new(refusal->body, "result", attempt_result_json(attempt));
    }
    *refusal = reply_commit(self, *refusal);
    return false;
}

catalog_reply play_hint(catalog *self, const catalog_call *call)
{
    g_auto(puzzle_attempt) attempt = {0};
    catalog_reply refusal;
    if (!find_open(self, call, STORE_READ, &attempt, &refusal))
        return refusal;
    throng_error error;
    int64_t grade = 1;
    position reached;
    move_line played;
    if (!catalog_commit(self, &error) ||
        !call_count(call, "grade", 1, HINT_GRADES, &grade, &error) ||
        !attempt_replay(&attempt, call, &reached, &played, &error))
        return reply_failure(&error);
    /* The search may be long, so it holds no lock, and the attempt is read again after it. */
    throng_puzzle_move move = {0};
    int32_t length = find_way_on(&attempt, &reached, &played, &move);
    attempt_clear(&attempt);
    if (!find_open(self, call, STORE_WRITE, &attempt, &refusal))
        return refusal;
    if (length > 0 || length == THRONG_PUZZLE_UNSOLVABLE)
        charge(self, &attempt, &reached, length > 0 ? grade : 1);
    json_t *hint = hint_json(grade, length, move);
    json_object_set_new(hint, "help", catalog_rounded(attempt_help(&attempt)));
    return reply_commit(self, reply_ok(hint));
}
