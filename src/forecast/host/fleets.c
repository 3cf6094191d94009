#include "forecast/host/fleets.h"

#include "base/error.h"
#include "forecast/host/model_file.h"

#include <errno.h>
#include <glib/gstdio.h>
#include <math.h>
#include <unistd.h>

enum { SAVE_EVERY_S = 300, GONE_AFTER_S = 1800 };
enum { LONGEST_NAMESPACE = 63, LONGEST_NAME = 180, MOST_REPLICAS = INT32_MAX };

typedef struct kept_fleet {
    char *path;
    autoscaler state;
    double saved_monotonic_s;
} kept_fleet;

struct fleets {
    fleets_options options;
    GHashTable *by_path;
};

static throng_forecaster *create_forecaster(const fleets_options *options, throng_error *error)
{
    throng_forecaster_options own = {.size = sizeof own,
                                     .step_seconds = options->step_s,
                                     .horizon_seconds =
                                         options->policy.startup_s + FLEET_REVIEW_INTERVAL_S};
    return throng_forecaster_create(&own, error);
}

static void free_fleet(void *known)
{
    kept_fleet *self = known;
    autoscaler_release(&self->state);
    g_free(self->path);
    g_free(self);
}

fleets *fleets_open(const fleets_options *options, throng_error *error)
{
    throng_forecaster *trial = create_forecaster(options, error);
    if (!trial)
        return NULL;
    throng_forecaster_destroy(trial);
    if (g_mkdir_with_parents(options->folder, 0700) != 0 || g_access(options->folder, W_OK) != 0) {
        error_set(error, THRONG_INVALID, "cannot keep fleets in %s: %s", options->folder,
                  g_strerror(errno));
        return NULL;
    }
    fleets *self = g_new(fleets, 1);
    self->options = *options;
    self->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, free_fleet);
    return self;
}

static bool save(const kept_fleet *known)
{
    throng_error error;
    bool saved = model_file_write(known->path, known->state.forecaster, &error);
    if (!saved)
        g_printerr("throng: %s\n", error.message);
    return saved;
}

bool fleets_close(fleets *self)
{
    bool saved = true;
    GHashTableIter each;
    void *known;
    for (g_hash_table_iter_init(&each, self->by_path); g_hash_table_iter_next(&each, NULL, &known);)
        saved &= save(known);
    g_hash_table_unref(self->by_path);
    g_free(self);
    return saved;
}

/* The fleet must be scaled whatever is wrong with its file, so that is set aside and not lost. */
static throng_forecaster *recall(const fleets *self, const char *path, double now_s)
{
    throng_error error;
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    throng_forecaster *forecaster = exists ? model_file_read(path, &error) : NULL;
    if (exists && !forecaster) {
        g_autofree char *aside = g_strdup_printf("%s.%.0f.unread", path, now_s);
        g_rename(path, aside);
        g_printerr("throng: %s; it is now %s, and the fleet starts afresh\n", error.message, aside);
    }
    return forecaster ? forecaster : create_forecaster(&self->options, NULL);
}

/* Kubernetes' names, which are safe in a file's name too. */
static bool is_name(const char *text, size_t longest)
{
    return g_ascii_isalnum(*text) && strlen(text) <= longest &&
           text[strspn(text, "abcdefghijklmnopqrstuvwxyz0123456789.-")] == '\0';
}

/* Fleets come and go with a game's versions. One that comes back is recalled from its file. */
static gboolean save_if_gone(void *path, void *fleet, void *now)
{
    (void)path;
    const kept_fleet *known = fleet;
    double silent_s = ((fleet_time *)now)->monotonic_s - known->state.reviewed.monotonic_s;
    return silent_s > GONE_AFTER_S && save(known);
}

static kept_fleet *find_fleet(fleets *self, const char *space, const char *name, fleet_time now,
                              throng_error *error)
{
    if (!is_name(space, LONGEST_NAMESPACE) || !is_name(name, LONGEST_NAME)) {
        error_set(error, THRONG_INVALID,
                  "request.namespace and request.name must be Kubernetes names, of up to %d and %d "
                  "lower-case letters, digits, dots and hyphens",
                  LONGEST_NAMESPACE, LONGEST_NAME);
        return NULL;
    }
    g_autofree char *path = g_strdup_printf("%s/%s_%s.model", self->options.folder, space, name);
    kept_fleet *known = g_hash_table_lookup(self->by_path, path);
    if (!known)
        g_hash_table_foreach_remove(self->by_path, save_if_gone, &now);
    if (!known && g_hash_table_size(self->by_path) == FLEETS_MAX) {
        error_set(error, THRONG_FAILED,
                  "this server has %d fleets, which is its limit; run another", FLEETS_MAX);
    } else if (!known) {
        known = g_new(kept_fleet, 1);
        *known = (kept_fleet){.path = g_strdup(path),
                              .state.forecaster = recall(self, path, now.unix_s),
                              .saved_monotonic_s = -INFINITY};
        g_hash_table_insert(self->by_path, known->path, known);
    }
    return known;
}

json_t *fleets_review(fleets *self, json_t *review, fleet_time now, throng_error *error)
{
    const char *uid;
    const char *name;
    const char *space = "default";
    json_int_t replicas = 0;
    json_int_t allocated = 0;
    json_int_t reserved = 0;
    json_int_t ready = -1;
    json_error_t problem;
    if (json_unpack_ex(review, &problem, 0, "{s{ss ss s?s s{s?I s?I s?I s?I}}}", "request", "uid",
                       &uid, "name", &name, "namespace", &space, "status", "replicas", &replicas,
                       "allocatedReplicas", &allocated, "reservedReplicas", &reserved,
                       "readyReplicas", &ready) != 0) {
        error_set(error, THRONG_INVALID, "%s; send a FleetAutoscaleReview", problem.text);
        return NULL;
    }
    if (MIN(replicas, MIN(allocated, reserved)) < 0 ||
        MAX(replicas, MAX(allocated, reserved)) > MOST_REPLICAS) {
        error_set(error, THRONG_INVALID, "the replicas in request.status must be from 0 to %d",
                  MOST_REPLICAS);
        return NULL;
    }
    kept_fleet *known = find_fleet(self, space, name, now, error);
    if (!known)
        return NULL;
    fleet_status status = {
        .allocated = (double)allocated, .reserved = (double)reserved, .is_full = ready == 0};
    json_int_t answer = autoscaler_review(&known->state, &self->options.policy, status, now);
    if (now.monotonic_s - known->saved_monotonic_s >= SAVE_EVERY_S) {
        save(known);
        known->saved_monotonic_s = now.monotonic_s;
    }
    return json_pack("{sO s{ss sb sI}}", "request", json_object_get(review, "request"), "response",
                     "uid", uid, "scale", answer != replicas, "replicas", answer);
}
