#include "content/puzzle/census_json.h"

#include "content/puzzle/table.h"

#include <glib.h>

static uint32_t longest_length(const throng_puzzle_census *census)
{
    uint32_t longest = G_N_ELEMENTS(census->by_length);
    while (longest > 0 && census->by_length[longest - 1] == 0)
        longest--;
    return longest;
}

/* For people, the counts by length are rows of a table. */
static json_t *lengths_json(const throng_puzzle_census *census, bool as_rows)
{
    json_t *array = json_array();
    for (uint32_t length = 1; length <= longest_length(census); length++) {
        json_int_t count = (json_int_t)census->by_length[length - 1];
        if (!as_rows)
            json_array_append_new(array, json_integer(count));
        else if (count > 0)
            json_array_append_new(array, json_pack("{si sI}", "length", length, "solvable", count));
    }
    return array;
}

static json_t *counts_json(const throng_puzzle_census *census)
{
    return json_pack("{sI sI si}", "positions", (json_int_t)census->positions, "solvable",
                     (json_int_t)census->solvable, "longest", longest_length(census));
}

static void add_census(throng_puzzle_census *total, const throng_puzzle_census *census)
{
    total->positions += census->positions;
    total->solvable += census->solvable;
    for (uint32_t index = 0; index < G_N_ELEMENTS(total->by_length); index++)
        total->by_length[index] += census->by_length[index];
}

json_t *census_json(const throng_puzzle_table *table, bool every_piece_count, bool as_json)
{
    throng_puzzle_census total = {0};
    json_t *layers = json_array();
    for (uint32_t pieces = 0; pieces <= TABLE_MAX_PIECES; pieces++) {
        const throng_puzzle_census *census = throng_puzzle_table_census(table, pieces);
        if (!census)
            continue;
        if (every_piece_count || pieces == table->setup.pieces)
            add_census(&total, census);
        json_t *layer = json_pack("{si}", "pieces", pieces);
        json_object_update_new(layer, counts_json(census));
        if (as_json)
            json_object_set_new(layer, "by_length", lengths_json(census, false));
        json_array_append_new(layers, layer);
    }
    json_t *result = json_pack("{ss}", "kind", table->kind->name);
    if (table->setup.side)
        json_object_set_new(result, "size", json_integer(table->setup.side));
    json_object_set_new(result, "pieces",
                        every_piece_count ? json_string("all") : json_integer(table->setup.pieces));
    json_object_update_new(result, counts_json(&total));
    json_object_set_new(result, "by_length", lengths_json(&total, !as_json));
    json_object_set_new(result, "by_pieces", layers);
    return result;
}
