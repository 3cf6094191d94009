#include "content/catalog/play/deal.h"

#include "content/catalog/play/rating.h"

#include <math.h>

/* How far a designed puzzle's rating may have moved since it was chosen by it, in points. */
enum { STALE_OFFSET = 25 };

typedef struct picked_puzzle {
    stored_puzzle puzzle;
    puzzle_results results;
    uint32_t wanted_level;
    bool is_exhausted;
    bool is_repeat; /* The player has seen how it is solved, so the result says nothing of them. */
} picked_puzzle;

dealer dealer_for(catalog *library, catalog_kind *kind, const char *name)
{
    dealer self = {.library = library, .kind = catalog_read_kind(library, kind), .name = name};
    player_find(library, kind, name, &self.player);
    return self;
}

static bool has_met(void *context, int64_t mark)
{
    dealer *self = context;
    return self->player.number && player_has_met(self->library, self->player.number, mark);
}

static void list_met(void *context, uint32_t level, id_map *marks)
{
    dealer *self = context;
    player_list_met(self->library, self->player.number, card_first_twin(level),
                    card_first_twin(level + 1), marks);
}

static picked_puzzle pick(const dealer *self, int64_t number)
{
    picked_puzzle picked = {.puzzle = catalog_read_puzzle(self->library, number),
                            .results = results_read(self->library, number)};
    picked.wanted_level = picked.puzzle.traits.level;
    return picked;
}

/* A puzzle is marked by its number only once it is designed, and they may have had it before. */
static bool has_had_designed(dealer *self, const stored_puzzle *puzzle)
{
    return has_met(self, puzzle->number) ||
           (has_met(self, puzzle->twin) &&
            player_has_attempted(self->library, &self->player, puzzle->number));
}

/* Other players' results move a designed puzzle's rating. If they have, this chooses again. */
static bool pick_designed(dealer *self, const shelf_wish *wish, double rival_miss,
                          picked_puzzle *picked)
{
    catalog_kind *kind = self->kind;
    for (;;) {
        designed_puzzle *chosen = designed_choose(&kind->designed, &kind->scale, wish, rival_miss);
        if (!chosen)
            return false;
        *picked = pick(self, chosen->number);
        double drift = fabs(picked->results.offset - chosen->offset);
        chosen->offset = picked->results.offset;
        if (has_had_designed(self, &picked->puzzle))
            player_note_met(self->library, self->player.number, chosen->number);
        else if (drift < STALE_OFFSET)
            return picked->puzzle.number != 0;
    }
}

/* Another server may have dealt a puzzle that looks fresh here. Then this chooses again. */
static bool pick_shelved(dealer *self, const shelf_wish *wish, shelf_choice choice,
                         picked_puzzle *picked)
{
    for (; choice.puzzle; choice = shelves_choose(self->kind->stock, wish)) {
        *picked = pick(self, choice.puzzle->number);
        if (!picked->puzzle.number)
            return false;
        picked->wanted_level = choice.wanted_level;
        picked->is_exhausted = choice.is_exhausted;
        choice.puzzle->offset = (int16_t)picked->results.offset;
        shelves_deal(&choice);
        if (!choice.is_fresh || picked->results.served == 0)
            return true;
    }
    return false;
}

static int64_t next_attempt_number(catalog *library)
{
    /* Writers take turns, so the next number is free. It costs SQLite far less than RETURNING. */
    if (!library->last_attempt)
        library->last_attempt = catalog_read_number(
            STORE_QUERY(library->kept, "SELECT max(number) FROM catalog_attempts"));
    return ++library->last_attempt;
}

static void note_met(dealer *self, const stored_puzzle *puzzle, bool is_new_solution)
{
    if (puzzle->is_designed)
        player_note_met(self->library, self->player.number, puzzle->number);
    if (!is_new_solution)
        return;
    player_note_met(self->library, self->player.number, puzzle->twin);
    variety_note(&self->player.variety, &puzzle->traits);
}

static void count_use(dealer *self, picked_puzzle *picked)
{
    level_use *use = &self->kind->use[picked->puzzle.traits.level];
    use->served++;
    use->first_served += picked->results.served == 0;
    picked->results.served++;
    results_save(self->library, picked->puzzle.number, &picked->results);
}

/* Leaves it to the caller to save the player. */
static int64_t begin_attempt(dealer *self, picked_puzzle *picked, bool is_new_solution)
{
    catalog *library = self->library;
    player_record *player = &self->player;
    const card_traits *traits = &picked->puzzle.traits;
    if (!player->number)
        player_enrol(library, self->kind, self->name, player);
    note_met(self, &picked->puzzle, is_new_solution);
    count_use(self, picked);

    uint32_t cap = self->kind->settings.cap ? MAX(self->kind->settings.cap, traits->busiest) : 0;
    double puzzle_rating = scale_rate(&self->kind->scale, traits) + picked->results.offset;
    int64_t number = next_attempt_number(library);
    STORE_RUN(library->kept,
              "INSERT INTO catalog_attempts (number, player, previous, puzzle, is_rated, cap,"
              " wanted_level, exhausted, puzzle_rating, rating_before, started_ms)"
              " VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)",
              sql_integer(number), sql_integer(player->number), sql_integer(player->last_attempt),
              sql_integer(picked->puzzle.number), sql_integer(!picked->is_repeat), sql_integer(cap),
              sql_integer(picked->wanted_level), sql_integer(picked->is_exhausted),
              sql_real(puzzle_rating), sql_real(player->skill.rating),
              sql_integer(library->now_ms));
    player->last_attempt = number;
    player->attempts++;
    return number;
}

int64_t dealer_deal(dealer *self, uint32_t level)
{
    player_record *player = &self->player;
    if (player->open_attempt)
        return player->open_attempt;
    catalog_kind *kind = self->kind;
    catalog_follow_designed(self->library, kind);
    if (!level && kind->settings.rule == RULE_LEVEL)
        level = MIN(player->level, CATALOG_MAX_LEVEL);
    shelf_wish wish = {.rating = rating_to_aim_at(player, kind->settings.aim),
                       .level = level,
                       .cap = kind->settings.cap,
                       .player = &player->variety,
                       .retired = &kind->designed.retired,
                       .context = self,
                       .has_met = has_met,
                       .list_met = list_met};
    shelf_choice shelved = shelves_choose(kind->stock, &wish);
    picked_puzzle picked;
    bool is_new_solution = true;
    if (pick_designed(self, &wish, shelved.miss, &picked))
        is_new_solution = !has_met(self, picked.puzzle.twin);
    else if (!pick_shelved(self, &wish, shelved, &picked))
        return 0;
    player->open_attempt = begin_attempt(self, &picked, is_new_solution);
    player_save(self->library, player);
    return player->open_attempt;
}

int64_t dealer_give(dealer *self, const stored_puzzle *puzzle)
{
    picked_puzzle picked = pick(self, puzzle->number);
    bool is_new_solution = !has_met(self, puzzle->twin);
    picked.is_repeat = puzzle->is_designed ? has_had_designed(self, puzzle) : !is_new_solution;
    int64_t number = begin_attempt(self, &picked, is_new_solution);
    player_save(self->library, &self->player);
    return number;
}
