/* Work on accounts that nobody waits for: listing names, expiring guests, and carrying out what
   accounts/erasure.h has ordered.

   A character's rows go only when it is neither in the world nor held at its desk. The last save
   then lacks its avatar, so no crash can bring that back. */
#include "cluster/keeper/state.h"

#include "cluster/accounts/erasure.h"
#include "cluster/accounts/search.h"

enum { BUSY_US = 100000, IDLE_US = 5000000 };

void removals_look_soon(throng_keeper *keeper)
{
    keeper->next_removals_us = MIN(keeper->next_removals_us, keeper->now_us + BUSY_US);
}

static bool has_left(throng_keeper *keeper, const removal *order)
{
    uint32_t playing = keeper_playing(keeper, order->account);
    if (playing && (playing == order->number || !order->number)) {
        throng_id avatar = keeper_find_listed(keeper, listing_hash_account(order->account));
        message_write(&keeper->outbox, ROUTE_SYSTEM, MESSAGE_EVICT, avatar, 0, (cursor){0});
        return false;
    }
    cursor family;
    if (!visitors_find_departed(keeper, order->account, order->number, &family))
        return true;
    keeper->next_cut_us = MIN(keeper->next_cut_us, keeper->now_us);
    return false;
}

static bool erase_elsewhere(throng_keeper *keeper, const char *account)
{
    const other_records *others = &keeper->others;
    transaction_begin(keeper, STORE_READ);
    bool are_gone = keeper_erase_rows(keeper, account);
    return transaction_commit(keeper, NULL) && are_gone &&
           (!others->erase || others->erase(others->context, account, NULL));
}

static void tell_game(throng_keeper *keeper, const char *account, throng_id avatar, uint32_t index)
{
    g_autofree char *key = g_strdup_printf("erased %lu-%u", keeper->status.commits, index);
    backend_message notice = {.is_notice = true, .entity = avatar};
    g_strlcpy(notice.account, account, sizeof notice.account);
    deliveries_insert(keeper, key, "", &notice);
}

/* Lists them in turn, so that none which is stuck holds up the rest. False if there are none. */
static bool list_ready_orders(throng_keeper *keeper, removal_list *ready)
{
    removal_list orders = {0};
    const account_book book = keeper_begin(keeper, STORE_READ);
    erasure_list_orders(&book, keeper->last_removed, &orders);
    if (!orders.count && *keeper->last_removed)
        erasure_list_orders(&book, "", &orders);
    transaction_commit(keeper, NULL);
    g_strlcpy(keeper->last_removed, orders.count ? orders.items[orders.count - 1].account : "",
              sizeof keeper->last_removed);
    for (uint32_t index = 0; index < orders.count; index++) {
        const removal *order = &orders.items[index];
        if (has_left(keeper, order) && (order->number || erase_elsewhere(keeper, order->account)))
            *ARRAY_PUSH(*ready) = *order;
    }
    free(orders.items);
    return orders.count > 0;
}

static void expire_guests(throng_keeper *keeper, const account_book *book)
{
    removal_list guests = {0};
    erasure_list_idle_guests(book, &guests);
    for (uint32_t index = 0; index < guests.count; index++) {
        const char *account = guests.items[index].account;
        erasure_expire_guest(book, account, visitors_is_about(keeper, book, account));
    }
    free(guests.items);
}

void removals_update(throng_keeper *keeper)
{
    if (keeper->now_us < keeper->next_removals_us)
        return;
    removal_list ready = {0};
    bool has_orders = list_ready_orders(keeper, &ready);
    const account_book book = keeper_begin(keeper, STORE_WRITE);
    for (uint32_t index = 0; index < ready.count; index++) {
        const removal *order = &ready.items[index];
        if (order->number)
            deliveries_restore_rows(keeper, order->account, order->number);
        throng_id avatar = erasure_carry_out(&book, order);
        keeper->has_erased |= avatar != 0;
        if (avatar || !order->number)
            tell_game(keeper, order->account, avatar, index);
    }
    free(ready.items);
    if (erasure_is_behind(&book))
        erasure_catch_up(&book);
    expire_guests(keeper, &book);
    search_catch_up(&book);
    bool is_busy = has_orders || store_has_changed(book.kept);
    bool ok = transaction_commit(keeper, NULL);
    keeper->next_removals_us = keeper->now_us + (!ok       ? KEEPER_RETRY_US
                                                 : is_busy ? BUSY_US
                                                           : IDLE_US);
}
