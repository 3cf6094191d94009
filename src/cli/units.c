#include "cli/units.h"

#include <glib.h>
#include <math.h>

double units_read_time(const char *text)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"seconds", 1}, {"minutes", 60}, {"hours", 3600}, {"days", 86400}};
    double seconds = *text ? 0 : NAN;
    for (const char *at = text; *at && !isnan(seconds);) {
        char *unit;
        double count = g_ascii_strtod(at, &unit);
        if (unit == at)
            return NAN;
        unit += strspn(unit, " ");
        size_t length = strcspn(unit, "0123456789 ");
        double each = count == 0 && length == 0 ? 0 : NAN;
        for (size_t index = 0; index < G_N_ELEMENTS(units) && length > 0; index++) {
            if (g_ascii_strncasecmp(unit, units[index].name, length) == 0)
                each = units[index].seconds;
        }
        seconds += count * each;
        at = unit + length;
    }
    return seconds;
}

static double read_number(const char *text, const char *suffix)
{
    char *end;
    double number = g_ascii_strtod(text, &end);
    return end != text && strcmp(end, suffix) == 0 ? number : NAN;
}

static double read_seconds(const char *text)
{
    double bare = read_number(text, "");
    return isnan(bare) ? units_read_time(text) : bare;
}

static double read_percent(const char *text)
{
    return read_number(text, g_str_has_suffix(text, "%") ? "%" : "");
}

static double read_share(const char *text)
{
    double share = read_percent(text) / (g_str_has_suffix(text, "%") ? 100 : 1);
    return share >= 0 && share <= 1 ? share : NAN;
}

const flag_unit *units_find(const char *placeholder)
{
    static const flag_unit units[] = {
        {"SECONDS", read_seconds, "seconds or a time with its unit, such as 90, 10m or 6h"},
        {"TIME", units_read_time, "a time with its unit, such as 30s, 10m, 6h or 7d"},
        {"SHARE", read_share, "a fraction or a percentage, such as 0.25 or 25%"},
        {"PERCENT", read_percent, "a percentage, such as 5 or 5%"},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(units); index++) {
        if (g_strcmp0(placeholder, units[index].placeholder) == 0)
            return &units[index];
    }
    return NULL;
}
