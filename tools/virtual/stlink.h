/* The protocol of ST's stlink-server, as OpenOCD's src/jtag/drivers/stlink_usb.c speaks it. */
#ifndef TOOLS_VIRTUAL_STLINK_H
#define TOOLS_VIRTUAL_STLINK_H

#include "tools/virtual/chip.h"

typedef struct {
    chip_t *chip;
    bool access_failed;
} stlink_t;

/* Reads one request from the socket and answers it. False when the client has gone. */
bool stlink_serve(stlink_t *stlink, int client);

#endif
