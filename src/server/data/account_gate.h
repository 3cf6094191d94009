/* Tells a service beside the world, such as its puzzles, whether the world would let an account in.
   It has a connection of its own to the store, and may be asked from any thread. */
#pragma once

#include <throng/base.h>

typedef struct account_gate account_gate;

/* Copies the strings. `store_url` may be NULL. */
account_gate *account_gate_open(const char *world, const char *folder, const char *store_url);
/* Accepts NULL. */
void account_gate_close(account_gate *self);

/* Judges a sign-in from that Unix time. Gives HTTP's status: 200, or another with `refusal`. */
unsigned account_gate_judge(void *gate, const char *account, uint64_t issued_us,
                            throng_error *refusal);
