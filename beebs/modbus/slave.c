/* The data-access functions of the Modbus application protocol. */
#include "slave.h"

#include <stdbool.h>

#define MAX_REGISTERS_READ 125
#define COIL_ON 0xFF00

enum function {
    READ_COILS = 1,
    READ_SWITCHES,
    READ_HOLDING,
    READ_INPUTS,
    WRITE_COIL,
    WRITE_REGISTER,
    WRITE_COILS = 15,
    WRITE_REGISTERS,
};

/* The handlers return a reply's size, or one of these negated. */
enum exception {
    ILLEGAL_FUNCTION = 1,
    ILLEGAL_ADDRESS,
    ILLEGAL_VALUE
};

static uint16_t word_at(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] << 8 | bytes[1]);
}

static bool get_bit(const uint8_t *bits, unsigned index)
{
    return bits[index / 8] >> index % 8 & 1;
}

static void set_bit(uint8_t *bits, unsigned index, bool on)
{
    unsigned mask = 1U << index % 8;
    bits[index / 8] = (uint8_t)(on ? bits[index / 8] | mask : bits[index / 8] & ~mask);
}

static int read_bits(const uint8_t *bits, unsigned first, unsigned count, uint8_t *reply)
{
    if (count == 0) {
        return -ILLEGAL_VALUE;
    }
    if (first + count > SLAVE_BITS) {
        return -ILLEGAL_ADDRESS;
    }
    reply[1] = (uint8_t)((count + 7) / 8);
    reply[1 + reply[1]] = 0;
    for (unsigned i = 0; i < count; i++) {
        set_bit(reply + 2, i, get_bit(bits, first + i));
    }
    return 2 + reply[1];
}

static int read_registers(const uint16_t *registers, unsigned first, unsigned count, uint8_t *reply)
{
    if (count == 0 || count > MAX_REGISTERS_READ) {
        return -ILLEGAL_VALUE;
    }
    if (first + count > SLAVE_REGISTERS) {
        return -ILLEGAL_ADDRESS;
    }
    reply[1] = (uint8_t)(2 * count);
    for (unsigned i = 0; i < count; i++) {
        reply[2 + 2 * i] = (uint8_t)(registers[first + i] >> 8);
        reply[3 + 2 * i] = (uint8_t)registers[first + i];
    }
    return 2 + reply[1];
}

static int write_many(struct slave *slave, const uint8_t *request, size_t size)
{
    bool coils = request[0] == WRITE_COILS;
    unsigned first = word_at(request + 1);
    unsigned count = word_at(request + 3);
    unsigned bytes = coils ? (count + 7) / 8 : 2 * count;

    if (count == 0 || size != 6 + bytes || request[5] != bytes) {
        return -ILLEGAL_VALUE;
    }
    if (first + count > (coils ? SLAVE_BITS : SLAVE_REGISTERS)) {
        return -ILLEGAL_ADDRESS;
    }
    for (unsigned i = 0; i < count; i++) {
        if (coils) {
            set_bit(slave->coils, first + i, get_bit(request + 6, i));
        } else {
            slave->holding[first + i] = word_at(request + 6 + 2 * i);
        }
    }
    return 5;
}

static int dispatch(struct slave *slave, const uint8_t *request, size_t size, uint8_t *reply)
{
    if (size < 5) {
        return -ILLEGAL_FUNCTION;
    }
    uint16_t address = word_at(request + 1);
    uint16_t value = word_at(request + 3);

    /* A write is answered with the start of its request. */
    for (int i = 0; i < 5; i++) {
        reply[i] = request[i];
    }
    switch (request[0]) {
    case READ_COILS:
        return read_bits(slave->coils, address, value, reply);
    case READ_SWITCHES:
        return read_bits(slave->switches, address, value, reply);
    case READ_HOLDING:
        return read_registers(slave->holding, address, value, reply);
    case READ_INPUTS:
        return read_registers(slave->inputs, address, value, reply);
    case WRITE_COIL:
        if (value != 0 && value != COIL_ON) {
            return -ILLEGAL_VALUE;
        }
        if (address >= SLAVE_BITS) {
            return -ILLEGAL_ADDRESS;
        }
        set_bit(slave->coils, address, value == COIL_ON);
        return 5;
    case WRITE_REGISTER:
        if (address >= SLAVE_REGISTERS) {
            return -ILLEGAL_ADDRESS;
        }
        slave->holding[address] = value;
        return 5;
    case WRITE_COILS:
    case WRITE_REGISTERS:
        return write_many(slave, request, size);
    default:
        return -ILLEGAL_FUNCTION;
    }
}

size_t slave_execute(struct slave *slave, const uint8_t *request, size_t size, uint8_t *reply)
{
    int outcome = dispatch(slave, request, size, reply);
    if (outcome > 0) {
        return (size_t)outcome;
    }
    reply[0] = request[0] | 0x80;
    reply[1] = (uint8_t)-outcome;
    return 2;
}
