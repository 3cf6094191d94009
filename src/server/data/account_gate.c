#include "server/data/account_gate.h"

#include "base/clock.h"
#include "base/error.h"
#include "cluster/accounts/accounts.h"
#include "server/data/world_data.h"

#include <pthread.h>

struct account_gate {
    char *world, *folder, *store_url;
    pthread_mutex_t lock;
    store *kept; /* Opened when it is first needed. */
};

account_gate *account_gate_open(const char *world, const char *folder, const char *store_url)
{
    account_gate *self = g_new(account_gate, 1);
    *self = (account_gate){g_strdup(world), g_strdup(folder), g_strdup(store_url),
                           PTHREAD_MUTEX_INITIALIZER};
    return self;
}

void account_gate_close(account_gate *self)
{
    if (!self)
        return;
    store_close(self->kept);
    g_free(self->world);
    g_free(self->folder);
    g_free(self->store_url);
    g_free(self);
}

static bool admit(account_gate *self, join_ticket *ticket, admission *result, throng_error *error)
{
    pthread_mutex_lock(&self->lock);
    if (!self->kept)
        self->kept = world_data_connect(self->folder, self->store_url);
    const account_book book = {
        .kept = self->kept, .world = sql_text(self->world), .now_us = (int64_t)clock_unix_us()};
    store_begin(self->kept, STORE_READ);
    *result = accounts_admit(&book, ticket);
    bool ok = store_commit(self->kept, error);
    pthread_mutex_unlock(&self->lock);
    return ok;
}

unsigned account_gate_judge(void *gate, const char *account, uint64_t issued_us,
                            throng_error *refusal)
{
    join_ticket ticket = {.issued_us = issued_us};
    /* No account has so long a name. */
    if (g_strlcpy(ticket.account, account, sizeof ticket.account) >= sizeof ticket.account)
        return 200;
    admission result;
    if (!admit(gate, &ticket, &result, refusal))
        return 503;
    if (result.verdict == ADMITTED || result.verdict == REFUSED_NO_CHARACTER)
        return 200;
    error_set(refusal, THRONG_INVALID, "%s", result.refusal);
    if (result.verdict == REFUSED_BANNED)
        return 403;
    return result.verdict == REFUSED_REMOVING ? 503 : 401;
}
