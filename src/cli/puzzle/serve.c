#include "base/error.h"
#include "cli/puzzle/catalog_flags.h"
#include "cli/puzzle/puzzle.h"
#include "cli/serving.h"
#include "cli/world/front.h"
#include "content/catalog/puzzles.h"
#include "content/catalog/service/service.h"
#include "content/catalog/stock/first_stock.h"

#include <math.h>

enum { GUESTS_PER_SECOND = 200 };

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(front_flags, front_flags_release)

static void announce(const char *url, void *admin_key)
{
    /* A log is no place for the key. */
    g_autofree char *key = g_uri_escape_string(admin_key, NULL, FALSE);
    if (isatty(STDERR_FILENO))
        g_printerr("Play there, or design at %sdesign#key=%s\n", url, key);
}

static bool serve(catalog_flags *flags, const address *local, const tls_files *tls,
                  const puzzle_service_options *options, char *admin_key, throng_error *error)
{
    puzzle_service *service = puzzle_service_open(options, g_steal_pointer(&flags->library));
    http_router router = {0};
    router_set_admin_key(&router, admin_key);
    puzzle_service_mount_alone(service, &router);
    bool has_served = serving_run_http(local, tls, &router, announce, admin_key, error);
    puzzle_service_close(service);
    return has_served;
}

static bool prepare(catalog *library, json_t *changes, bool stocks, throng_error *error)
{
    catalog_begin(library, STORE_WRITE);
    for (catalog_kind *kind = library->kinds; kind < library->kinds + library->kind_count; kind++) {
        kind->is_changed = true;
        if (!catalog_settings_change(&catalog_read_kind(library, kind)->settings, changes, error)) {
            catalog_abandon(library);
            return false;
        }
    }
    return catalog_commit(library, error) &&
           (!stocks || first_stock_make(library, library->kinds, error)) &&
           catalog_shelve(library, error);
}

static json_t *count_or_null(int value)
{
    return value == FLAG_UNSET ? NULL : json_integer(value);
}

int puzzle_serve_command(int argc, char **argv)
{
    static const command_usage usage = {
        .path = "throng puzzle serve",
        .summary = "Serves each player a fresh puzzle at their level, and keeps itself stocked.\n"
                   "--aim, --rule, --cap and --reserve are kept in the catalog, for every kind.",
        .example = "throng puzzle serve --http 127.0.0.1:7780 --data puzzles --aim 0.7"};
    g_auto(catalog_flags) flags = {.seed = 1};
    g_auto(front_flags) front = {0};
    g_autofree char *http = NULL;
    g_autofree char *rule = NULL;
    g_autofree char *guests = NULL;
    double aim = NAN;
    int cap = FLAG_UNSET;
    int reserve = FLAG_UNSET;
    int workers = (int)MAX(g_get_num_processors() / 2, 1);
    const GOptionEntry entries[] = {
        {"http", 0, 0, G_OPTION_ARG_STRING, &http, "Where to listen (127.0.0.1:7780)", "ADDR:PORT"},
        TLS_FLAGS(front),
        CATALOG_FLAGS(flags),
        {"aim", 0, 0, G_OPTION_ARG_DOUBLE, &aim, "The share of attempts to succeed (0.75)",
         "SHARE"},
        {"rule", 0, 0, G_OPTION_ARG_STRING, &rule, "Choose by rating or by level (rating)", "NAME"},
        {"cap", 0, 0, G_OPTION_ARG_INT, &cap, "Moves for each piece; 0 is no cap (0)", "N"},
        {"reserve", 0, 0, G_OPTION_ARG_INT, &reserve, "Fresh puzzles to keep a level (500)", "N"},
        {"workers", 0, 0, G_OPTION_ARG_INT, &workers,
         "Generate on up to N processes; 0 is never (half the cores)", "N"},
        {"guests", 0, 0, G_OPTION_ARG_STRING, &guests, "Let anyone play (yes on loopback)",
         "yes|no"},
        {"seed", 0, 0, G_OPTION_ARG_INT64, &flags.seed, "Of what is generated and dealt (1)", "S"},
        {0},
    };
    if (!command_parse(&usage, entries, &argc, &argv) ||
        !command_check_range("--workers", workers, 0, 1024))
        return EXIT_USAGE;
    int takes_guests =
        guests ? command_choose("--guests", guests, (const char *[]){"no", "yes", NULL}) : 0;
    if (takes_guests < 0)
        return EXIT_USAGE;
    serving_prepare();
    json_auto_t *changes = json_pack("{so* ss* so* so*}", "aim", json_real(aim), "rule", rule,
                                     "cap", count_or_null(cap), "reserve", count_or_null(reserve));
    throng_error error;
    address local;
    world_keys keys;
    if (!serving_parse_address("--http", http, "127.0.0.1:7780", &local, &error) ||
        !tls_check(&front.tls, &error) || !catalog_flags_open(&flags, true, &error) ||
        !keys_load(flags.library->options.folder, true, &keys, &error) ||
        !prepare(flags.library, changes, workers > 0, &error))
        return command_fail(&error);
    takes_guests = guests ? takes_guests : address_is_loopback(&local);
    puzzle_service_options options = {.catalog = flags.library->options,
                                      .guests_per_second = takes_guests ? GUESTS_PER_SECOND : 0,
                                      .workers = workers};
    memcpy(options.signing_key, keys.signing, sizeof options.signing_key);
    bool has_served = serve(&flags, &local, &front.tls, &options, keys.admin, &error);
    return has_served ? EXIT_SUCCESS : command_fail(&error);
}
