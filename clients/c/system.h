/* All that the client needs of an operating system: a steady clock, and a UDP socket. */
#pragma once

#include "base/address.h"

typedef intptr_t system_socket;
enum { NO_SOCKET = -1 };

uint64_t system_now_us(void);

/* A socket that never waits, and talks only to that address. NO_SOCKET on failure. */
system_socket system_open_socket(const address *to, throng_error *error);
/* Does nothing to NO_SOCKET. */
void system_close_socket(system_socket udp);
void system_send(system_socket udp, const uint8_t *bytes, size_t size);
/* False if nothing has arrived. */
bool system_receive(system_socket udp, uint8_t *bytes, size_t capacity, size_t *size);
