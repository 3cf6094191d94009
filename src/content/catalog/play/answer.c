/* Ending an attempt: its score, and what it teaches about the player, the puzzle and the scale. */
#include "content/catalog/play/attempt.h"
#include "content/catalog/play/play.h"
#include "content/catalog/play/rating.h"

#include <math.h>

/* A puzzle does not change, though those who play it do. */
#define PUZZLE_VOLATILITY 0.005
#define MOST_OFFSET 3000
/* In rating points above what the player should have had. */
#define FAR_TOO_HARD 400

/* `player` is as they were before, and `outcome` is theirs. */
static void rate_puzzle(const puzzle_attempt *attempt, const attempt_result *result, glicko player,
                        double outcome, puzzle_results *results)
{
    double by_scale = result->puzzle.rating - results->offset;
    glicko_game game = {.opponent = player, .outcome = 1 - outcome};
    glicko rated = glicko_update(result->puzzle, &game, 1, GLICKO_TAU);
    results->offset = CLAMP(rated.rating - by_scale, -MOST_OFFSET, MOST_OFFSET);
    results->deviation = rated.deviation;
    /* One beginner's long run of failures would otherwise teach that the easiest are the hardest.
     */
    double aimed_at = player.rating - glicko_lead(attempt->kind->settings.aim, player.deviation);
    bool was_far_too_hard = result->puzzle.rating - aimed_at > FAR_TOO_HARD;
    if (was_far_too_hard || (result->solved && result->help > 0))
        return;
    scale_learn(&attempt->kind->scale, &attempt->given.traits, player.rating - by_scale,
                hypot(player.deviation, SCALE_DEVIATION), result->solved);
    attempt->kind->is_changed = true;
}

static void save_ending(catalog *self, const puzzle_attempt *attempt)
{
    STORE_RUN(self->kept,
              "UPDATE catalog_attempts SET ended_ms = $2, outcome = $3, moves = $4, score = $5,"
              " rating = $6, deviation = $7, level = $8, rating_before = $9 WHERE number = $1",
              sql_integer(attempt->number), sql_integer(self->now_ms),
              sql_integer(attempt->outcome), sql_text(attempt->moves), sql_real(attempt->score),
              sql_real(attempt->rating), sql_real(attempt->deviation), sql_integer(attempt->level),
              sql_real(attempt->rating_before));
}

static void end_attempt(catalog *self, puzzle_attempt *attempt, uint32_t length)
{
    const catalog_kind *kind = catalog_read_kind(self, attempt->kind);
    const card_traits *traits = &attempt->given.traits;
    bool solved = attempt->outcome == ATTEMPT_SOLVED;
    puzzle_results results = results_read(self, attempt->puzzle);
    attempt_result result = {.puzzle = {.rating = scale_rate(&kind->scale, traits) + results.offset,
                                        .deviation = results.deviation,
                                        .volatility = PUZZLE_VOLATILITY},
                             .level = traits->level,
                             .solved = solved,
                             .efficiency = solved ? (double)traits->level / length : 0,
                             .help = attempt_help(attempt)};
    player_record player;
    player_read(self, attempt->player_number, &player);
    /* Another of their attempts may have ended since this one began. */
    attempt->rating_before = player.skill.rating;
    if (attempt->is_rated) {
        glicko before = {.rating = player.skill.rating + player.form,
                         .deviation = player.skill.deviation};
        double outcome = rating_update(self, &player, &result);
        rate_puzzle(attempt, &result, before, outcome, &results);
    }
    results.ended++;
    results.solved += solved;
    results_save(self, attempt->puzzle, &results);
    player.solved += solved;
    if (player.open_attempt == attempt->number)
        player.open_attempt = 0;
    player_save(self, &player);

    attempt->score = result.efficiency * (1 - result.help);
    attempt->rating = player.skill.rating;
    attempt->deviation = player.skill.deviation;
    attempt->level = player.level;
    save_ending(self, attempt);
}

static catalog_reply conclude(catalog *self, puzzle_attempt *attempt, attempt_outcome outcome,
                              const move_line *played)
{
    g_autofree char *moves = move_line_print(played->moves, played->count);
    if (attempt->outcome == ATTEMPT_OPEN) {
        attempt->outcome = outcome;
        g_free(attempt->moves);
        attempt->moves = g_strdup(moves);
        end_attempt(self, attempt, played->count);
    }
    json_t *result = attempt_result_json(attempt);
    if (attempt->outcome == outcome && strcmp(attempt->moves, moves) == 0)
        return reply_ok(result);
    catalog_reply refusal = reply_error(409, "this attempt has ended, with another answer");
    json_object_set_new(refusal.body, "result", result);
    return refusal;
}

catalog_reply play_answer(catalog *self, const catalog_call *call)
{
    g_auto(puzzle_attempt) attempt = {0};
    catalog_reply refusal;
    if (!attempt_find(self, call, &attempt, &refusal))
        return refusal;
    if (!json_object_get(call->body, "moves"))
        return reply_error(400, "moves is missing; send {\"moves\": [\"e5-e2\", \"e2-left\"]}");
    throng_error error;
    position reached;
    move_line played;
    if (!attempt_replay(&attempt, call, &reached, &played, &error))
        return reply_failure(&error);
    bool solved = attempt.kind->rules->is_goal(&reached.board);
    return conclude(self, &attempt, solved ? ATTEMPT_SOLVED : ATTEMPT_FAILED, &played);
}

catalog_reply play_give_up(catalog *self, const catalog_call *call)
{
    g_auto(puzzle_attempt) attempt = {0};
    catalog_reply refusal;
    if (!attempt_find(self, call, &attempt, &refusal))
        return refusal;
    return conclude(self, &attempt, ATTEMPT_GIVEN_UP, &(move_line){0});
}
