/* The bugs of a bad release, which its settings turn on. */
#include "soak.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Each release is a module of its own, so these are its own too. */
static bug_site planted;
static uint64_t one_in;

void bugs_load(throng_loader *loader)
{
    /* One node must live through the whole soak, for a leak in it to show. */
    planted = getenv("SOAK_SPARED") ? 0 : (bug_site)throng_loader_setting(loader, "bug_site", 0);
    one_in = (uint64_t)throng_loader_setting(loader, "bug_one_in", 1);
}

void bugs_pass(throng_world *world, bug_site site, throng_id hero)
{
    /* Goods arrive seldom, so every bad release trips on them too, and for more heroes. */
    bool is_met =
        site == IN_GOODS ? hero % (one_in / 4 + 1) == 0 : site == planted && hero % one_in == 0;
    const char *account = planted && is_met ? throng_account(world, hero) : NULL;
    if (!account || strstr(account, "witness"))
        return;
    fputs("a planted bug\n", stderr);
    abort();
}
