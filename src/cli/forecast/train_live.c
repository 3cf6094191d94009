#include "cli/forecast/train_live.h"

#include "base/error.h"
#include "cli/serving.h"
#include "forecast/forecaster.h"
#include "forecast/host/model_file.h"
#include "forecast/report/findings.h"

#include <pthread.h>
#include <sodium.h>

extern const char training_page[], training_script[], report_css[], report_chart_library[];

/* An era can take a few milliseconds, which nobody could watch or stop. */
enum { ERA_S = 1 };
enum { KEY_BYTES = 16 };

typedef struct trainer {
    const live_training *options;
    pthread_t thread;
    bool has_started;
    char key[2 * KEY_BYTES + 1]; /* For this run only. */

    /* The thread's own. */
    era_list *eras;
    training_view view;

    pthread_mutex_t lock; /* For the rest. */
    pthread_cond_t changed;
    bool is_stopped, has_converged, is_ending;
    uint32_t era;
    json_t *document;
    throng_error failure;
} trainer;

static json_t *draw(const trainer *self)
{
    const throng_forecaster_options *options = &self->options->forecaster->options;
    g_autofree char *subtitle = g_strdup_printf("%s, %s ahead", self->options->name,
                                                duration_format(options->horizon_seconds).text);
    report *page = report_new("Training", subtitle);
    findings_draw_training(page, &self->view, self->eras);
    json_t *document = report_get_document(page);
    report_free(page);
    return document;
}

static void run_era(trainer *self)
{
    throng_forecaster *forecaster = self->options->forecaster;
    throng_training state = throng_forecaster_train(forecaster);
    *ARRAY_PUSH(*self->eras) = state;
    throng_error failure = {0};
    model_file_write(self->options->model_path, forecaster, &failure);
    training_view_update(&self->view, forecaster);
    json_t *document = draw(self);

    pthread_mutex_lock(&self->lock);
    json_decref(self->document);
    self->document = document;
    self->era = state.era;
    self->failure = failure;
    self->has_converged = state.converged;
    self->is_stopped |= failure.code || (int)self->eras->count == self->options->most_eras;
    pthread_mutex_unlock(&self->lock);
}

/* False if there is to be no next era. */
static bool await_turn(trainer *self)
{
    struct timespec due;
    clock_gettime(CLOCK_MONOTONIC, &due);
    due.tv_sec += ERA_S;
    pthread_mutex_lock(&self->lock);
    while (!self->is_ending &&
           pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &due) == 0)
        continue;
    while (!self->is_ending && (self->is_stopped || self->has_converged))
        pthread_cond_wait(&self->changed, &self->lock);
    bool goes_on = !self->is_ending;
    pthread_mutex_unlock(&self->lock);
    return goes_on;
}

static void *run_eras(void *context)
{
    do
        run_era(context);
    while (await_turn(context));
    return NULL;
}

/* Call with the lock. */
static json_t *describe(const trainer *self)
{
    const char *state = self->has_converged ? "converged"
                        : self->is_stopped  ? "stopped"
                                            : "training";
    return json_pack("{ss sI ss*}", "state", state, "era", (json_int_t)self->era, "failure",
                     self->failure.code ? self->failure.message : NULL);
}

/* The charts are left out for a page that already shows this `era`. */
static http_response show(const http_call *call)
{
    trainer *self = call->context;
    const char *shown = http_query(call->request, "era");
    pthread_mutex_lock(&self->lock);
    json_t *answer = describe(self);
    if (self->document && (!shown || g_ascii_strtoull(shown, NULL, 10) != self->era))
        json_object_set_new(answer, "report", json_deep_copy(self->document));
    pthread_mutex_unlock(&self->lock);
    return http_json(200, answer);
}

static http_response stop_or_resume(const http_call *call)
{
    trainer *self = call->context;
    pthread_mutex_lock(&self->lock);
    self->is_stopped = g_str_has_suffix(call->route->path, "stop");
    json_t *answer = describe(self);
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return http_json(200, answer);
}

static const http_route routes[] = {
    ROUTE_FILE("/", ACCESS_ANYONE, "index.html", training_page),
    ROUTE_FILE("/main.js", ACCESS_ANYONE, "main.js", training_script),
    ROUTE_FILE("/chart.js", ACCESS_ANYONE, "chart.js", report_chart_library),
    ROUTE_FILE("/style.css", ACCESS_ANYONE, "style.css", report_css),
    {"GET", "/v1/training", ACCESS_ADMIN, show},
    {"POST", "/v1/stop", ACCESS_ADMIN, stop_or_resume},
    {"POST", "/v1/resume", ACCESS_ADMIN, stop_or_resume},
    {0},
};

/* Only once it listens, so that a second copy on the same port overwrites no model. */
static void begin(const char *url, void *context)
{
    trainer *self = context;
    g_printerr("throng: open %s#key=%s to watch; Ctrl-C ends it, with the model saved\n", url,
               self->key);
    self->has_started = pthread_create(&self->thread, NULL, run_eras, self) == 0;
}

bool train_live(const live_training *options, era_list *eras, throng_error *error)
{
    trainer self = {.options = options,
                    .eras = eras,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .changed = PTHREAD_COND_INITIALIZER};
    if (!training_view_begin(&self.view, options->forecaster, error))
        return false;
    serving_prepare();
    uint8_t secret[KEY_BYTES];
    randombytes_buf(secret, sizeof secret);
    sodium_bin2hex(self.key, sizeof self.key, secret, sizeof secret);
    http_router router = {0};
    router_set_admin_key(&router, self.key);
    router_mount(&router, (http_service){.routes = routes, .context = &self});
    bool ok = serving_run_http(&options->local, NULL, &router, begin, &self, error);
    if (self.has_started) {
        pthread_mutex_lock(&self.lock);
        self.is_ending = true;
        pthread_cond_signal(&self.changed);
        pthread_mutex_unlock(&self.lock);
        pthread_join(self.thread, NULL);
    } else if (ok) {
        ok = error_set(error, THRONG_FAILED, "cannot start a thread to train on");
    }
    json_decref(self.document);
    free(self.view.rows.items);
    /* A save that failed gets one more try. */
    return ok && (!self.failure.code ||
                  model_file_write(options->model_path, options->forecaster, error));
}
