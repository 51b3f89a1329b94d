/* A Modbus slave: its data, the application protocol and the RTU framing. */
#ifndef SLAVE_H
#define SLAVE_H

#include <stddef.h>
#include <stdint.h>

#define SLAVE_BITS 256
#define SLAVE_REGISTERS 128
#define RTU_MAX_FRAME 256

struct slave {
    uint16_t address;
    uint16_t bad_frames;
    uint8_t coils[SLAVE_BITS / 8];
    uint8_t switches[SLAVE_BITS / 8];
    uint16_t holding[SLAVE_REGISTERS];
    uint16_t inputs[SLAVE_REGISTERS];
};

/* Carries out a request (function code and data) of at least one byte. Returns the reply's size. */
size_t slave_execute(struct slave *slave, const uint8_t *request, size_t size, uint8_t *reply);

/* Handles a frame. `reply` holds RTU_MAX_FRAME bytes. Returns its size, or 0 to stay silent. */
size_t rtu_handle_frame(struct slave *slave, const uint8_t *frame, size_t size, uint8_t *reply);

#endif
