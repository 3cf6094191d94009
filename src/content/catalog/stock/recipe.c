#include "content/catalog/stock/recipe.h"

#include "content/catalog/card.h"

const recipe_book *recipe_book_of(const throng_puzzle_kind *kind)
{
    static const recipe_book lunar = {
        .count = 5,
        .recipes = {{.lowest = 1, .highest = 10, .side = 5, .pieces = 6},
                    {.lowest = 1, .highest = 13, .side = 5, .pieces = 7},
                    {.lowest = 1, .highest = 18, .side = 5, .pieces = 9},
                    {.lowest = 1, .highest = 22, .side = 5, .pieces = 12},
                    {.lowest = 8, .highest = 30, .side = 7, .pieces = 8, .walk = true}},
        .first_levels = 9,
        .kept_levels = 16};
    static const recipe_book fling = {
        .count = 2,
        .recipes = {{.lowest = 1, .highest = 5}, {.lowest = 4, .highest = 13, .walk = true}},
        .first_levels = 5,
        .kept_levels = 9};
    static const recipe_book other = {.count = 1,
                                      .recipes = {{.lowest = 1, .highest = CATALOG_MAX_LEVEL}},
                                      .first_levels = 3,
                                      .kept_levels = 8};
    if (strcmp(kind->name, "lunar") == 0)
        return &lunar;
    return strcmp(kind->name, "fling") == 0 ? &fling : &other;
}

throng_puzzle_text recipe_name(const recipe *method)
{
    g_autoptr(GString) parts = g_string_new(NULL);
    if (method->side)
        g_string_append_printf(parts, ", %ux%u", method->side, method->side);
    if (method->pieces)
        g_string_append_printf(parts, ", %u pieces", method->pieces);
    if (method->walk)
        g_string_append(parts, ", walks");
    if (method->filter)
        g_string_append_printf(parts, ", %s", method->filter);
    throng_puzzle_text name;
    g_strlcpy(name.text, parts->len ? parts->str + 2 : "default", sizeof name.text);
    return name;
}

throng_puzzle_generate_options recipe_options(const throng_puzzle_kind *kind, const recipe *method,
                                              uint32_t level)
{
    return (throng_puzzle_generate_options){
        .size = sizeof(throng_puzzle_generate_options),
        .threads = 1,
        .setup = {.side = method->side,
                  .pieces = method->pieces,
                  .min_length = level,
                  .max_length = kind->same_length ? level : CATALOG_MAX_LEVEL},
        .walk = method->walk,
        .filter = method->filter};
}
