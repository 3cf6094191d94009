/* Each caller has a clock, which an act puts forward and time catches up with. A fixed number are
   shared by hash, so that no flood of callers can use more memory. */
#include "platform/net/rate.h"

#include "base/clock.h"
#include "base/random.h"

#include <glib.h>
#include <sodium.h>

enum { CLOCKS = 1 << 16, BURST_US = 10000000 };

static bool admit(rate_limit *limit, const uint8_t *caller, size_t size, double per_second)
{
    if (!limit->clocks_us) {
        limit->clocks_us = g_new0(uint64_t, CLOCKS);
        randombytes_buf(&limit->salt, sizeof limit->salt);
    }
    uint64_t hash = limit->salt;
    for (size_t index = 0; index < size; index++)
        hash = random_mix(hash + caller[index]);
    uint64_t *clock_us = &limit->clocks_us[hash % CLOCKS];
    uint64_t now_us = clock_monotonic_us();
    if (*clock_us >= now_us + BURST_US)
        return false;
    *clock_us = MAX(*clock_us, now_us) + (uint64_t)(1e6 / per_second);
    return true;
}

bool rate_admit_name(rate_limit *limit, const char *name, double per_second)
{
    return admit(limit, (const uint8_t *)name, strlen(name), per_second);
}

bool rate_admit_address(rate_limit *limit, const address *from, double per_second)
{
    /* An IPv6 customer has a whole /64. An IPv4 address, bare or mapped, is in one half. */
    const uint8_t zeroes[8] = {0};
    bool is_in_second = memcmp(from->bytes, zeroes, sizeof zeroes) == 0;
    return admit(limit, from->bytes + (is_in_second ? 8 : 0), 8, per_second);
}

void rate_release(rate_limit *limit)
{
    g_clear_pointer(&limit->clocks_us, g_free);
}
