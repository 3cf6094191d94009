#include "content/puzzle/kind.h"

#include "base/error.h"
#include "base/options.h"
#include "base/random.h"
#include "base/suggest.h"

#include <dlfcn.h>
#include <glib.h>

enum { MAX_NAME = 31 };

static bool is_name(const char *name)
{
    size_t length = name ? strlen(name) : 0;
    return length > 0 && length <= MAX_NAME &&
           strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_") == length;
}

static const char *find_fault(const throng_puzzle_kind *kind)
{
    if (!is_name(kind->name))
        return "name must be 1 to 31 small letters, digits and '_'";
    if (kind->word_count < 1 || kind->word_count > THRONG_PUZZLE_MAX_WORDS)
        return "word_count must be 1 to 8";
    if (!kind->parse || !kind->print || !kind->moves || !kind->is_goal || !kind->random)
        return "parse, print, moves, is_goal and random must all be set";
    if ((kind->symmetry_count > 1) != (kind->transform != NULL))
        return "transform and a symmetry_count above 1 go together";
    if (!kind->rank != !kind->unrank || !kind->rank != !kind->rank_count)
        return "rank_count, rank and unrank go together";
    if (!kind->metrics != !kind->measure)
        return "metrics and measure go together";
    for (uint32_t index = 0; kind->metrics && kind->metrics[index].name; index++) {
        if (index == THRONG_PUZZLE_MAX_OWN_METRICS || !is_name(kind->metrics[index].name))
            return "metrics may be up to 8, named with small letters, digits and '_'";
    }
    return NULL;
}

bool kind_check(const throng_puzzle_kind *kind, throng_error *error)
{
    if (!kind || kind->size < sizeof *kind)
        return error_set(error, THRONG_INVALID, "a kind's size must be sizeof(throng_puzzle_kind)");
    throng_puzzle_kind known;
    if (!options_copy(&known, sizeof known, kind, error))
        return false;
    const char *fault = find_fault(kind);
    return !fault || error_set(error, THRONG_INVALID, "a kind's %s", fault);
}

const throng_puzzle_kind *throng_puzzle_find_kind(const char *name, throng_error *error)
{
    if (g_ascii_strcasecmp(name, lunar_kind.name) == 0)
        return &lunar_kind;
    if (g_ascii_strcasecmp(name, fling_kind.name) == 0)
        return &fling_kind;
    error_set(error, THRONG_INVALID, "'%.40s' is not a built-in kind of puzzle; %s", name,
              suggest(name, (const char *[]){lunar_kind.name, fling_kind.name, NULL}).text);
    return NULL;
}

const throng_puzzle_kind *throng_puzzle_load_kind(const char *path, throng_error *error)
{
    /* Given a bare file name, dlopen would search the system's libraries. */
    g_autofree char *full_path = g_canonicalize_filename(path, NULL);
    void *library = dlopen(full_path, RTLD_NOW | RTLD_LOCAL);
    if (!library) {
        error_set(error, THRONG_INVALID, "cannot load the plug-in %s", dlerror());
        return NULL;
    }
    const throng_puzzle_kind *(*entry)(void) = dlsym(library, "throng_puzzle_plugin");
    const throng_puzzle_kind *kind = entry ? entry() : NULL;
    if (!entry)
        error_set(error, THRONG_INVALID, "it does not define throng_puzzle_plugin");
    else if (kind_check(kind, error))
        return kind;
    error_prefix(error, "%s", path);
    dlclose(library);
    return NULL;
}

bool kind_prepare(const throng_puzzle_kind *kind, throng_puzzle_setup *setup, throng_error *error)
{
    if (setup->reserved[0] || setup->reserved[1])
        return error_set(error, THRONG_INVALID, "setup.reserved must be zero");
    if (setup->max_length && setup->min_length > setup->max_length)
        return error_set(error, THRONG_INVALID, "the lengths run from %u down to %u; swap them",
                         setup->min_length, setup->max_length);
    return !kind->prepare || kind->prepare(setup, error);
}

int kind_compare(const throng_puzzle_kind *kind, const throng_puzzle_board *first,
                 const throng_puzzle_board *second)
{
    for (uint32_t word = 0; word < kind->word_count; word++) {
        if (first->words[word] != second->words[word])
            return first->words[word] < second->words[word] ? -1 : 1;
    }
    return 0;
}

throng_puzzle_board kind_image(const throng_puzzle_kind *kind, throng_puzzle_board board,
                               uint32_t symmetry)
{
    if (symmetry > 0)
        kind->transform(symmetry, &board);
    return board;
}

uint32_t kind_canonical_symmetry(const throng_puzzle_kind *kind, throng_puzzle_board board)
{
    throng_puzzle_board least = board;
    uint32_t best = 0;
    for (uint32_t symmetry = 1; symmetry < kind->symmetry_count; symmetry++) {
        throng_puzzle_board image = kind_image(kind, board, symmetry);
        if (kind_compare(kind, &image, &least) < 0) {
            least = image;
            best = symmetry;
        }
    }
    return best;
}

uint32_t throng_puzzle_random(uint64_t *seed, uint32_t limit)
{
    rng random = {.state = *seed};
    uint32_t number = (uint32_t)random_below(&random, limit);
    *seed = random.state;
    return number;
}
