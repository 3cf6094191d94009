#include "content/catalog/shelves.h"

#include "base/memory.h"
#include "base/random.h"

#include <math.h>

enum {
    /* In rating points. */
    AS_GOOD = 25,     /* Puzzles this near the aim are equals. */
    FRESH_REACH = 60, /* A puzzle that nobody has had is worth this much of a miss. */
    AS_NEAR = 10, /* Where nothing is within that reach, those this near the best are its equals. */
    FOR_PIECES = 40,
    FOR_DIRECTIONS = 40,
    FOR_SKILL_MOVES = 15,
    AGAINST_OVER_CAP = 150,
    RATE_AGAIN = 4, /* A change of the scale that is worth sorting the shelves for. */

    SHELVES_A_LEVEL = 6,
    OFFERS_A_SHELF = 2,
    MOST_OFFERS = 12,
    TWINS_PROBED = 64,
    TWINS_OFFERED = 4,
};

#define VARIETY_MEMORY 0.7f

typedef struct shelf {
    card_traits traits;
    double rating;
    uint32_t dealt; /* Somebody has had the puzzles before this one. */
    ARRAY(shelved_puzzle) puzzles;
} shelf;

typedef struct level_row {
    ARRAY(shelf *) shelves; /* In order of rating. */
    id_map twins;
} level_row;

struct shelves {
    id_map by_traits;
    level_row levels[CATALOG_MAX_LEVEL + 1];
    uint32_t top_level;
    double rated_by[SCALE_TERMS];
    bool has_unrated;
    rng random;
};

shelves *shelves_new(uint64_t seed)
{
    shelves *stock = g_new0(shelves, 1);
    stock->random = random_stream(seed, 0);
    return stock;
}

void shelves_free(shelves *stock)
{
    if (!stock)
        return;
    for (level_row *row = stock->levels; row <= stock->levels + stock->top_level; row++) {
        for (uint32_t index = 0; index < row->shelves.count; index++) {
            free(row->shelves.items[index]->puzzles.items);
            g_free(row->shelves.items[index]);
        }
        free(row->shelves.items);
        free(row->twins.entries);
    }
    free(stock->by_traits.entries);
    g_free(stock);
}

static shelf *find_shelf(shelves *stock, card_traits traits)
{
    int64_t halves = llround(CLAMP(traits.difficulty, -1e4, 1e4) * 2);
    uint8_t doublings = lround(MIN(log2(traits.alternatives), 255));
    uint64_t key = (uint16_t)halves;
    const uint8_t counts[] = {doublings, traits.pieces, traits.pieces_used, traits.skill_moves,
                              traits.level};
    for (size_t index = 0; index < COUNT_OF(counts); index++)
        key = key << 8 | counts[index];
    shelf *found = id_map_get(&stock->by_traits, key);
    if (found)
        return found;
    found = g_new0(shelf, 1);
    found->traits = traits;
    found->traits.difficulty = (double)halves / 2;
    found->traits.alternatives = exp2(doublings);
    id_map_put(&stock->by_traits, key, found);
    *ARRAY_PUSH(stock->levels[traits.level].shelves) = found;
    stock->top_level = MAX(stock->top_level, traits.level);
    stock->has_unrated = true;
    return found;
}

void shelves_deal(const shelf_choice *choice)
{
    if (!choice->is_fresh)
        return;
    shelved_puzzle *first_fresh = &choice->shelf->puzzles.items[choice->shelf->dealt++];
    shelved_puzzle dealt = *choice->puzzle;
    *choice->puzzle = *first_fresh;
    *first_fresh = dealt;
}

void shelves_add(shelves *stock, const card_traits *traits, shelved_puzzle puzzle, bool is_fresh)
{
    shelf *place = find_shelf(stock, *traits);
    shelved_puzzle *added = ARRAY_PUSH(place->puzzles);
    *added = puzzle;
    id_map_put(&stock->levels[traits->level].twins, puzzle.twin, place);
    if (!is_fresh)
        shelves_deal(&(shelf_choice){.puzzle = added, .shelf = place, .is_fresh = true});
}

static int compare_shelves(const void *first, const void *second)
{
    double difference = (*(shelf *const *)first)->rating - (*(shelf *const *)second)->rating;
    return (difference > 0) - (difference < 0);
}

bool shelves_rate(shelves *stock, const rating_scale *scale)
{
    double change = 0;
    for (int term = 0; term < SCALE_TERMS; term++)
        change += fabs(scale->weights[term] - stock->rated_by[term]);
    if (change < RATE_AGAIN && !stock->has_unrated)
        return false;
    memcpy(stock->rated_by, scale->weights, sizeof stock->rated_by);
    stock->has_unrated = false;
    for (level_row *row = stock->levels; row <= stock->levels + stock->top_level; row++) {
        shelf **all = row->shelves.items;
        for (uint32_t index = 0; index < row->shelves.count; index++)
            all[index]->rating = scale_rate(scale, &all[index]->traits);
        if (all)
            qsort(all, row->shelves.count, sizeof *all, compare_shelves);
    }
    return true;
}

/* Goes through a level's shelves from the nearest to a rating outwards. */
typedef struct shelf_walk {
    const level_row *row;
    double rating;
    uint32_t below, above;
} shelf_walk;

static shelf_walk walk_from(const level_row *row, double rating)
{
    uint32_t low = 0;
    for (uint32_t high = row->shelves.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (row->shelves.items[middle]->rating < rating)
            low = middle + 1;
        else
            high = middle;
    }
    return (shelf_walk){.row = row, .rating = rating, .below = low, .above = low};
}

static shelf *walk_on(shelf_walk *walk)
{
    shelf *const *all = walk->row->shelves.items;
    bool has_above = walk->above < walk->row->shelves.count;
    if (walk->below > 0 && (!has_above || walk->rating - all[walk->below - 1]->rating <
                                              all[walk->above]->rating - walk->rating))
        return all[--walk->below];
    return has_above ? all[walk->above++] : NULL;
}

static bool has_news(const shelves *stock, const shelf_wish *wish, uint32_t level)
{
    return wish->player->met[level] < stock->levels[level].twins.count;
}

/* How far a level is from the wish: in levels if it names one, and otherwise in points. */
static double level_miss(const shelves *stock, const shelf_wish *wish, uint32_t level)
{
    shelf_walk walk = walk_from(&stock->levels[level], wish->rating);
    const shelf *nearest = walk_on(&walk);
    if (!nearest)
        return INFINITY;
    double points = fabs(nearest->rating - wish->rating);
    return wish->level ? fabs((double)level - wish->level) + points * 1e-6 : points;
}

static uint32_t nearest_level(const shelves *stock, const shelf_wish *wish, const double *misses,
                              bool needs_news)
{
    uint32_t best = 0;
    for (uint32_t level = 1; level <= stock->top_level; level++) {
        if (misses[level] < misses[best] && (!needs_news || has_news(stock, wish, level)))
            best = level;
    }
    return best;
}

static double appeal(const shelf_wish *wish, const shelf *place, const shelved_puzzle *puzzle)
{
    const card_traits *traits = &place->traits;
    double points = -MAX(fabs(place->rating + puzzle->offset - wish->rating), AS_GOOD);
    points += FOR_PIECES * (double)traits->pieces_used / MAX(traits->pieces, 1);
    for (int way = 0; way < VARIETY_DIRECTIONS; way++) {
        if (puzzle->directions >> way & 1)
            points += FOR_DIRECTIONS * (1 - 2 * wish->player->directions[way]) / VARIETY_DIRECTIONS;
    }
    if (traits->skill_moves)
        points += FOR_SKILL_MOVES * (1 - 2 * wish->player->skill_moves);
    return wish->cap && puzzle->busiest > wish->cap ? points - AGAINST_OVER_CAP : points;
}

/* The best few, best first. */
typedef struct offer_list {
    uint32_t count;
    struct offer {
        shelf *shelf;
        shelved_puzzle *puzzle;
        double appeal;
    } items[MOST_OFFERS + 1];
} offer_list;

static void add_offer(offer_list *offers, const shelf_wish *wish, shelf *place,
                      shelved_puzzle *puzzle)
{
    if (id_map_get(wish->retired, puzzle->number))
        return;
    struct offer offer = {.shelf = place, .puzzle = puzzle, .appeal = appeal(wish, place, puzzle)};
    uint32_t index = offers->count;
    for (; index > 0 && offers->items[index - 1].appeal < offer.appeal; index--)
        offers->items[index] = offers->items[index - 1];
    offers->items[index] = offer;
    offers->count = MIN(offers->count + 1, MOST_OFFERS);
}

static void gather_offers(shelves *stock, const shelf_wish *wish, uint32_t level, double reach,
                          bool only_fresh, offer_list *offers)
{
    shelf_walk walk = walk_from(&stock->levels[level], wish->rating);
    shelf *place;
    for (uint32_t taken = 0; taken < SHELVES_A_LEVEL && (place = walk_on(&walk)) &&
                             fabs(place->rating - wish->rating) <= reach;) {
        uint32_t first = only_fresh ? place->dealt : 0;
        uint32_t count = place->puzzles.count - first;
        uint32_t drawn = random_below(&stock->random, count);
        for (uint32_t index = 0; index < MIN(count, OFFERS_A_SHELF); index++) {
            shelved_puzzle *puzzle = &place->puzzles.items[first + (drawn + index) % count];
            add_offer(offers, wish, place, puzzle);
        }
        taken += count > 0;
    }
}

/* The common solutions are the first that a veteran meets, so this draws among solutions and not
   among puzzles. It looks on one shelf for each, from the fresh end. */
static void gather_rare_offers(shelves *stock, const shelf_wish *wish, uint32_t level,
                               bool only_fresh, offer_list *offers)
{
    const id_map *twins = &stock->levels[level].twins;
    uint32_t slot = random_below(&stock->random, twins->capacity);
    for (uint32_t probed = 0;
         probed < MIN(TWINS_PROBED, twins->count) && offers->count < TWINS_OFFERED;
         slot = (slot + 1) % twins->capacity) {
        id_map_entry twin = twins->entries[slot];
        probed += twin.key != 0;
        if (!twin.key || wish->has_met(wish->context, (int64_t)twin.key))
            continue;
        shelf *place = twin.value;
        for (uint32_t index = place->puzzles.count; index-- > (only_fresh ? place->dealt : 0);) {
            shelved_puzzle *puzzle = &place->puzzles.items[index];
            if ((uint64_t)puzzle->twin == twin.key) {
                add_offer(offers, wish, place, puzzle);
                break;
            }
        }
    }
}

static bool scan_level(shelves *stock, const shelf_wish *wish, uint32_t level, const id_map *met,
                       bool only_fresh, shelf_choice *choice)
{
    shelf_walk walk = walk_from(&stock->levels[level], wish->rating);
    for (shelf *place; (place = walk_on(&walk));) {
        uint32_t first = only_fresh ? place->dealt : 0;
        uint32_t end = only_fresh ? place->puzzles.count : place->dealt;
        for (uint32_t index = first; index < end; index++) {
            shelved_puzzle *puzzle = &place->puzzles.items[index];
            if (id_map_get(met, puzzle->twin) || id_map_get(wish->retired, puzzle->number))
                continue;
            choice->shelf = place;
            choice->puzzle = puzzle;
            return true;
        }
    }
    return false;
}

/* Looks at every puzzle of the level, for a player who has met most. */
static void search_level(shelves *stock, const shelf_wish *wish, uint32_t level,
                         shelf_choice *choice)
{
    id_map met = {0};
    wish->list_met(wish->context, level, &met);
    if (!scan_level(stock, wish, level, &met, true, choice))
        scan_level(stock, wish, level, &met, false, choice);
    free(met.entries);
}

static bool is_undealt(const shelf *place, const shelved_puzzle *puzzle)
{
    return puzzle >= place->puzzles.items + place->dealt;
}

/* Returns the level at which it looked last, which has nothing new if it found nothing. */
static uint32_t choose_near(shelves *stock, const shelf_wish *wish, const double *misses,
                            uint32_t best_level, shelf_choice *choice)
{
    double reach = wish->level ? INFINITY : MAX(misses[best_level] + AS_NEAR, FRESH_REACH);
    offer_list offers = {0};
    for (int only_fresh = 1; only_fresh >= 0 && offers.count == 0; only_fresh--) {
        for (uint32_t level = 1; level <= stock->top_level; level++) {
            bool fits = wish->level ? level == best_level : misses[level] <= reach;
            if (fits && has_news(stock, wish, level))
                gather_offers(stock, wish, level, reach, only_fresh, &offers);
        }
    }
    for (const struct offer *offer = offers.items; offer < offers.items + offers.count; offer++) {
        if (!wish->has_met(wish->context, offer->puzzle->twin)) {
            choice->shelf = offer->shelf;
            choice->puzzle = offer->puzzle;
            return offer->shelf->traits.level;
        }
    }
    uint32_t level = offers.count ? offers.items->shelf->traits.level : best_level;
    bool has_fresh = offers.count && is_undealt(offers.items->shelf, offers.items->puzzle);
    offers.count = 0;
    gather_rare_offers(stock, wish, level, has_fresh, &offers);
    choice->shelf = offers.count ? offers.items->shelf : NULL;
    choice->puzzle = offers.count ? offers.items->puzzle : NULL;
    if (!choice->puzzle)
        search_level(stock, wish, level, choice);
    return level;
}

shelf_choice shelves_choose(shelves *stock, const shelf_wish *wish)
{
    double misses[CATALOG_MAX_LEVEL + 1] = {INFINITY};
    for (uint32_t level = 1; level <= stock->top_level; level++)
        misses[level] = level_miss(stock, wish, level);
    shelf_choice choice = {.wanted_level = wish->level};
    if (!wish->level)
        choice.wanted_level = nearest_level(stock, wish, misses, false);
    choice.is_exhausted = !has_news(stock, wish, choice.wanted_level);
    /* A level's count of twins may promise news that only retired puzzles hold. */
    while (!choice.puzzle) {
        uint32_t best_level = nearest_level(stock, wish, misses, true);
        if (!best_level) {
            choice.miss = INFINITY;
            return choice;
        }
        uint32_t searched = choose_near(stock, wish, misses, best_level, &choice);
        misses[searched] = INFINITY;
        choice.is_exhausted |= !choice.puzzle && searched == choice.wanted_level;
    }
    choice.miss = fabs(choice.shelf->rating + choice.puzzle->offset - wish->rating);
    choice.is_fresh = is_undealt(choice.shelf, choice.puzzle);
    return choice;
}

static float remember(float lately, bool now)
{
    return lately * VARIETY_MEMORY + (now ? 1 - VARIETY_MEMORY : 0);
}

void variety_note(player_variety *player, const card_traits *traits)
{
    for (int way = 0; way < VARIETY_DIRECTIONS; way++)
        player->directions[way] = remember(player->directions[way], traits->directions >> way & 1);
    player->skill_moves = remember(player->skill_moves, traits->skill_moves);
    player->met[traits->level]++;
}
