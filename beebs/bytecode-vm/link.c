/* Checks a script and replaces its labels with offsets. */
#include "vm.h"

#define LABELS 8

static unsigned size_of(uint8_t opcode)
{
    return opcode >= OP_PUSH ? 2 : 1;
}

bool vm_link(uint8_t *code, unsigned size)
{
    uint8_t places[LABELS] = {0};

    if (size > UINT8_MAX) {
        return false;
    }
    for (unsigned at = 0; at < size; at += size_of(code[at])) {
        if (code[at] > OP_CALL || at + size_of(code[at]) > size) {
            return false;
        }
        if (code[at] >= OP_GET && code[at + 1] >= LABELS) {
            return false;
        }
        if (code[at] == OP_LABEL) {
            places[code[at + 1]] = (uint8_t)(at + 2);
        }
    }
    for (unsigned at = 0; at < size; at += size_of(code[at])) {
        if (code[at] >= OP_JUMP) {
            code[at + 1] = places[code[at + 1]];
            if (code[at + 1] == 0) {
                return false;
            }
        }
    }
    return true;
}
