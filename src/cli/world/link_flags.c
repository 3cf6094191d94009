#include "cli/world/link_flags.h"

#include "cli/command.h"

bool link_flags_read(const link_flags *flags, link_faults *each_way)
{
    if (!command_check_range("--latency", flags->latency_ms, 0, 2000) ||
        !command_check_range("--jitter", flags->jitter_ms, 0, 1000) ||
        !command_check_range("--loss", flags->loss_percent, 0, 90))
        return false;
    uint32_t least_us = (uint32_t)(flags->latency_ms * 1000 / 2);
    *each_way = (link_faults){.loss = flags->loss_percent / 100,
                              .least_delay_us = least_us,
                              .most_delay_us = least_us + (uint32_t)(flags->jitter_ms * 1000),
                              .keeps_bursts = true};
    return true;
}
