/* hear_once TOKEN NUMBER: plays the ledger world over UDP. It pays itself that coin, and leaves on
   hearing of any receipt, whose number it prints. */
#include <throng/client.h>

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool pay_self(throng_client *client, double number)
{
    throng_value pay = throng_client_begin_input(client, "pay");
    return throng_value_set_id(pay, "to", throng_client_avatar(client)) &&
           throng_value_set_number(pay, "number", number) && throng_client_send_input(client);
}

int main(int argc, char **argv)
{
    throng_client *client = throng_client_create(NULL, NULL);
    throng_value receipt = {0};
    bool is_open = argc == 3 && throng_client_connect(client, argv[1], NULL);
    for (bool has_paid = false; is_open && !receipt.field; usleep(1000)) {
        is_open = throng_client_update(client) < THRONG_CLIENT_LOST;
        has_paid = has_paid || pay_self(client, strtod(argv[2], NULL));
        receipt = throng_client_next_event(client);
    }
    printf("%.0f\n", throng_value_number(receipt, "number"));
    throng_client_destroy(client);
    return is_open ? EXIT_SUCCESS : EXIT_FAILURE;
}
