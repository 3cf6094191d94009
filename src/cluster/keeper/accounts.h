/* The keeper's part in accounts: it lends the store to cluster/accounts, and makes the world follow
   what that says. */
#pragma once

#include "cluster/accounts/other_records.h"
#include "cluster/keeper/keeper.h"

/* A transaction, which fails unless the store is still this run's. */
account_book keeper_begin(throng_keeper *keeper, store_access access);
bool keeper_commit(throng_keeper *keeper, throng_error *error);

/* Between these two, the first transaction that changes anything records the action too. It is as
   staff_record takes it, or NULL, and is borrowed. The second says whether one did. */
void keeper_begin_action(throng_keeper *keeper, const json_t *action);
bool keeper_end_action(throng_keeper *keeper);

void keeper_set_other_records(throng_keeper *keeper, other_records records);

/* The number of the character that an account has in the world, or 0. */
uint32_t keeper_playing(const throng_keeper *keeper, const char *account);
/* Appends a character's family, if it has one that is not in the world. */
bool keeper_read_character(throng_keeper *keeper, const char *account, uint32_t character,
                           buffer *family, throng_error *error);
/* After a change to an account: sends its player away if they may no longer play, and otherwise
   brings their grants up to date. */
void keeper_check_again(throng_keeper *keeper, const char *account);

/* The rest are for within a transaction. */

/* Up to `most` of the events that wait for an account, with numbers above `after`, in order. */
json_t *keeper_list_waiting(throng_keeper *keeper, const char *account, int64_t after,
                            int64_t most);
/* False if no such event waits. */
bool keeper_cancel_waiting(throng_keeper *keeper, const char *account, int64_t number);
/* The ids of a backend's events for it that no longer wait, and are still known. */
json_t *keeper_list_delivered(throng_keeper *keeper, const char *account);
/* Its avatars' requests that no service has answered yet. */
json_t *keeper_list_requests(throng_keeper *keeper, const char *account);
json_t *keeper_list_faults_of(throng_keeper *keeper, const char *account);
