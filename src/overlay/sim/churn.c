#include "overlay/sim/churn.h"

#include "base/error.h"
#include "base/sheet.h"
#include "base/suggest.h"

#include <glib.h>
#include <math.h>

churn churn_of_mean(double seconds)
{
    return (churn){.online = {.shape = 1, .scale_s = seconds},
                   .offline = {.shape = 1, .scale_s = seconds}};
}

static double mean_s(weibull spell)
{
    return spell.scale_s * tgamma(1 + 1 / spell.shape);
}

double churn_absent_per_present(const churn *self)
{
    return self->online.shape > 0 ? mean_s(self->offline) / mean_s(self->online) : 0;
}

double churn_draw_s(weibull spell, rng *random)
{
    return spell.scale_s * pow(-log(1 - random_unit(random)), 1 / spell.shape);
}

/* A random moment falls in a spell in proportion to its length. Laying many spells end to end and
   picking a moment among them gives just that. */
double churn_draw_remainder_s(weibull spell, rng *random)
{
    double moment_s = mean_s(spell) * random_between(random, 10, 20);
    double end_s = 0;
    while (end_s <= moment_s)
        end_s += churn_draw_s(spell, random);
    return end_s - moment_s;
}

static bool read_unit(const sheet *table, const sheet_row *row, double *seconds,
                      throng_error *error)
{
    static const char *const units[] = {"seconds", "minutes", "hours", "days", NULL};
    static const double lengths[] = {1, 60, 3600, 86400};
    int column;
    if (!sheet_need_column(table, (const char *[]){"unit", NULL}, &column, error))
        return false;
    const char *text = sheet_text(row, column);
    for (int index = 0; units[index]; index++) {
        *seconds = lengths[index];
        if (g_ascii_strcasecmp(text, units[index]) == 0)
            return true;
    }
    return error_set(error, THRONG_INVALID, "%s:%u: the unit is '%.40s'; %s", table->file,
                     row->line, text, suggest(text, units).text);
}

static bool read_fit(const sheet *table, const sheet_row *row, churn *fit, throng_error *error)
{
    const struct {
        const char *name;
        double *value, low, high;
    } fields[] = {
        {"online_shape", &fit->online.shape, 0.2, 10},
        {"online_scale", &fit->online.scale_s, 1e-3, 1e9},
        {"offline_shape", &fit->offline.shape, 0.2, 10},
        {"offline_scale", &fit->offline.scale_s, 1e-3, 1e9},
    };
    for (size_t index = 0; index < G_N_ELEMENTS(fields); index++) {
        int column;
        if (!sheet_need_column(table, (const char *[]){fields[index].name, NULL}, &column, error) ||
            !sheet_to_number(table, row, column, fields[index].low, fields[index].high,
                             fields[index].value, error))
            return false;
    }
    double unit_s;
    if (!read_unit(table, row, &unit_s, error))
        return false;
    fit->online.scale_s *= unit_s;
    fit->offline.scale_s *= unit_s;
    return true;
}

static const char *const system_names[] = {"system", NULL};

static bool choose_fit(churn *self, const sheet *table, const char *system, throng_error *error)
{
    int name_column = sheet_find_column(&table->header, system_names);
    g_autoptr(GPtrArray) names = g_ptr_array_new_null_terminated(8, NULL, TRUE);
    *self = (churn){0};
    for (const sheet_row *row = table->rows; row < table->rows + table->count; row++) {
        churn fit;
        if (!read_fit(table, row, &fit, error))
            return false;
        const char *name = sheet_text(row, name_column);
        g_ptr_array_add(names, (char *)name);
        bool shortest = self->online.shape == 0 || mean_s(fit.online) < mean_s(self->online);
        if (system ? g_ascii_strcasecmp(name, system) == 0 : shortest)
            *self = fit;
    }
    if (self->online.shape == 0 && system)
        return error_set(error, THRONG_INVALID, "%s has no system '%s'; %s", table->file, system,
                         suggest(system, (const char *const *)names->pdata).text);
    return true;
}

bool churn_read_file(churn *self, const char *path, const char *system, throng_error *error)
{
    sheet *table = sheet_read_file(path, system_names, error);
    bool good = table && choose_fit(self, table, system, error);
    sheet_free(table);
    return good;
}
