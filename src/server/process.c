#include "server/process.h"

#include "base/clock.h"

#include <sodium.h>
#include <unistd.h>

/* Ids are short, since operators type them. */
enum { LEAST_ID = 100000, ID_COUNT = 9900000 };

process_status process_identify(const host_options *options, uint32_t id_bits)
{
    process_status identity = {.id = (LEAST_ID + randombytes_uniform(ID_COUNT)) | id_bits,
                               .pid = (uint32_t)getpid(),
                               .tag = options->tag};
    g_strlcpy(identity.region, options->region ? options->region : DEFAULT_REGION,
              sizeof identity.region);
    g_strlcpy(identity.host, g_get_host_name(), sizeof identity.host);
    return identity;
}

stopwatch_reading process_read_stopwatch(void)
{
    return (stopwatch_reading){.wall_us = clock_monotonic_us(),
                               .cpu_us = (uint64_t)(clock_thread_cpu_seconds() * 1e6)};
}

void process_measure(process_usage *usage, uint64_t *measured_us)
{
    if (clock_monotonic_us() - *measured_us < STATUS_INTERVAL_US / 2)
        return;
    stopwatch_reading now = process_read_stopwatch();
    size_t bytes = 0;
    uv_resident_set_memory(&bytes);
    *usage = (process_usage){.cpu_us = now.cpu_us, .memory_bytes = bytes};
    *measured_us = now.wall_us;
}
