/* The log of what steering and operators have done. */
#include "cluster/steering/state.h"

enum { REMINDER_S = 60 };

void actions_free(void *action)
{
    logged_action *freed = action;
    g_free(freed->event);
    g_free(freed->author);
    g_free(freed->what);
    g_free(freed->reason);
    g_free(freed);
}

static void keep(steering *self, double time_s, const char *event, const char *author,
                 const char *what, const char *reason)
{
    logged_action *action = g_new(logged_action, 1);
    *action = (logged_action){.time_s = time_s,
                              .event = g_utf8_make_valid(event, -1),
                              .author = g_utf8_make_valid(author, -1),
                              .what = g_utf8_make_valid(what, -1),
                              .reason = g_utf8_make_valid(reason, -1)};
    g_queue_push_tail(&self->actions, action);
    if (self->actions.length > ACTIONS_KEPT)
        actions_free(g_queue_pop_head(&self->actions));
}

static void record(steering *self, const char *event, const char *author, const char *what,
                   const char *reason)
{
    keep(self, self->unix_s, event, author, what, reason);
    if (!self->log)
        return;
    g_autofree char *line =
        g_strdup_printf("%s%s%s (by %s)", what, *reason ? ": " : "", reason, author);
    self->log(line);
}

void steering_record(steering *self, steering_event event, const char *reason, const char *what,
                     ...)
{
    va_list arguments;
    va_start(arguments, what);
    g_autofree char *text = g_strdup_vprintf(what, arguments);
    va_end(arguments);
    record(self, steering_event_names[event], "steering", text, reason);
}

void steering_record_by(steering *self, const char *author, const char *reason, const char *what,
                        ...)
{
    va_list arguments;
    va_start(arguments, what);
    g_autofree char *text = g_strdup_vprintf(what, arguments);
    va_end(arguments);
    record(self, "operator", author, text, reason);
}

void steering_record_once_a_minute(steering *self, steering_event event, const char *reason,
                                   const char *what)
{
    if (self->noted_s[event] && self->now_s < self->noted_s[event] + REMINDER_S)
        return;
    self->noted_s[event] = self->now_s;
    steering_record(self, event, reason, "%s", what);
}

/* actions := varint count, (f64 time, text event, text author, text what, text reason)* */
void actions_save(const steering *self, buffer *out)
{
    put_varint(out, self->actions.length);
    for (const GList *link = self->actions.head; link; link = link->next) {
        const logged_action *action = link->data;
        put_f64(out, action->time_s);
        put_text(out, action->event);
        put_text(out, action->author);
        put_text(out, action->what);
        put_text(out, action->reason);
    }
}

static char *take_string(cursor *in)
{
    cursor text = take_blob(in);
    return g_strndup(text.left ? (const char *)text.at : "", text.left);
}

/* What this director did before it had read the store comes after what is stored. */
void actions_load(steering *self, cursor *in)
{
    GQueue own = self->actions;
    self->actions = (GQueue)G_QUEUE_INIT;
    double latest_s = -INFINITY;
    for (uint32_t left = take_count(in, ACTIONS_KEPT); left; left--) {
        double time_s = take_f64(in);
        g_autofree char *event = take_string(in);
        g_autofree char *author = take_string(in);
        g_autofree char *what = take_string(in);
        g_autofree char *reason = take_string(in);
        if (in->failed || !(fabs(time_s) < 1e12))
            continue;
        keep(self, time_s, event, author, what, reason);
        latest_s = time_s;
    }
    for (const GList *link = own.head; link; link = link->next) {
        const logged_action *each = link->data;
        if (each->time_s > latest_s)
            keep(self, each->time_s, each->event, each->author, each->what, each->reason);
    }
    g_queue_clear_full(&own, actions_free);
}
