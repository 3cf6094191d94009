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

static void add_flag(GStrvBuilder *arguments, const char *flag, double value)
{
    char text[G_ASCII_DTOSTR_BUF_SIZE];
    if (value > 0)
        g_strv_builder_add_many(arguments, flag, g_ascii_formatd(text, sizeof text, "%g", value),
                                NULL);
}

void link_flags_pass_on(const link_faults *each_way, GStrvBuilder *arguments)
{
    add_flag(arguments, "--latency", each_way->least_delay_us * 2 / 1000.0);
    add_flag(arguments, "--jitter", (each_way->most_delay_us - each_way->least_delay_us) / 1000.0);
    add_flag(arguments, "--loss", each_way->loss * 100);
}
