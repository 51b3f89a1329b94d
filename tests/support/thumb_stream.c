/* A pattern gives an encoding from its top bit down, and '|' goes on to another instruction.
 *
 *   0 1 .      that bit, or a random one
 *   d n m a    any register but SP and PC
 *   T U        a register unlike every other capital
 *   B W X J    the same, set beforehand to an address, a word address, an index or a branch target
 *   c          a condition
 *   l L        a bit of a register list, which for L leaves out W */
#include "tests/support/thumb_stream.h"

#include <stdbool.h>
#include <string.h>

#define MAX_HALFWORDS 8
#define SP_AND_PC (1U << 13 | 1U << 15)

static const char *const arithmetic[] = {
    "0000 ...... mmm ddd",                       /* LSL, LSR */
    "00010 ..... mmm ddd",                       /* ASR */
    "000110 . mmm nnn ddd",                      /* ADD, SUB */
    "000111 . ... nnn ddd",                      /* with three bits */
    "001 .. ddd ........",                       /* MOV, CMP, ADD, SUB */
    "010000 0... mmm ddd",                       /* AND to ROR */
    "010000 1... mmm ddd",                       /* TST to MVN */
    "010001 .0 d mmmm ddd",                      /* ADD, MOV */
    "010001 .0 d 11.1 ddd",                      /* from SP or PC */
    "010001 01 n 10.. nnn",                      /* CMP */
    "1010 . ddd ........",                       /* ADR, ADD from SP */
    "10110000 . .......",                        /* ADD, SUB to SP */
    "10110010 .. mmm ddd",                       /* extends */
    "10111010 0. mmm ddd",                       /* REV, REV16 */
    "10111010 11 mmm ddd",                       /* REVSH */
    "10111111 00000000",                         /* NOP */
    "1110101 00.. . nnnn 0 ... dddd .. .. mmmm", /* AND, BIC, ORR, ORN */
    "1110101 0100 . nnnn 0 ... dddd .. .. mmmm", /* EOR */
    "1110101 001. . 1111 0 ... dddd .. .. mmmm", /* MOV, MVN, shifts */
    "1110101 001. . 1111 0 000 dddd 00 .. mmmm", /* by 32, and RRX */
    "1110101 0.00 1 nnnn 0 ... 1111 .. .. mmmm", /* TST, TEQ */
    "1110101 10.0 . nnnn 0 ... dddd .. .. mmmm", /* ADD, ADC */
    "1110101 1110 . nnnn 0 ... dddd .. .. mmmm", /* RSB */
    "1110101 1011 . nnnn 0 ... dddd .. .. mmmm", /* SBC */
    "1110101 1101 . nnnn 0 ... dddd .. .. mmmm", /* SUB */
    "1110101 1000 1 nnnn 0 ... 1111 .. .. mmmm", /* CMN */
    "1110101 1101 1 nnnn 0 ... 1111 .. .. mmmm", /* CMP */
    "11110.0 00.. . nnnn 0 ... dddd ........",   /* the same, with immediates */
    "11110.0 0100 . nnnn 0 ... dddd ........",   /* EOR */
    "11110.0 001. . 1111 0 ... dddd ........",   /* MOV, MVN */
    "11110.0 0.00 1 nnnn 0 ... 1111 ........",   /* TST, TEQ */
    "11110.0 10.0 . nnnn 0 ... dddd ........",   /* ADD, ADC */
    "11110.0 1110 . nnnn 0 ... dddd ........",   /* RSB */
    "11110.0 1011 . nnnn 0 ... dddd ........",   /* SBC */
    "11110.0 1101 . nnnn 0 ... dddd ........",   /* SUB */
    "11110.0 1000 1 nnnn 0 ... 1111 ........",   /* CMN */
    "11110.0 1101 1 nnnn 0 ... 1111 ........",   /* CMP */
    "11110.1 00000 nnnn 0 ... dddd ........",    /* ADDW */
    "11110.1 01010 nnnn 0 ... dddd ........",    /* SUBW */
    "11110.1 00000 11.1 0 ... dddd ........",    /* from SP or PC */
    "11110.1 01010 11.1 0 ... dddd ........",    /* from SP or PC */
    "11110.1 0.100 .... 0 ... dddd ........",    /* MOVW, MOVT */
    "1111001 1.000 nnnn 0 ... dddd .. 0 .....",  /* SSAT, USAT */
    "1111001 1.010 nnnn 0 ... dddd .1 0 .....",  /* with ASR */
    "1111001 1.100 nnnn 0 0.. dddd .. 0 0....",  /* SBFX, UBFX */
    "1111001 1.100 nnnn 0 000 dddd 00 0 1....",  /* wide fields */
    "1111001 1.100 nnnn 0 110 dddd 00 0 00...",  /* high fields */
    "1111001 10110 nnnn 0 0.. dddd .. 0 1....",  /* BFI */
    "1111001 10110 1111 0 00. dddd .. 0 .1...",  /* BFC */
    "11111010 0.. . nnnn 1111 dddd 0000 mmmm",   /* shifts by a register */
    "11111010 0.0. 1111 1111 dddd 10.. mmmm",    /* extends */
    "11111010 1001 mmmm 1111 dddd 10.. mmmm",    /* REV, REV16, RBIT, REVSH */
    "11111010 1011 mmmm 1111 dddd 1000 mmmm",    /* CLZ */
    "11111011 0000 nnnn 1111 dddd 0000 mmmm",    /* MUL */
    "11111011 0000 nnnn aaaa dddd 000. mmmm",    /* MLA, MLS */
    "11111011 1..0 nnnn TTTT UUUU 0000 mmmm",    /* long multiplies */
    "11111011 10.1 nnnn 1111 dddd 1111 mmmm",    /* SDIV, UDIV */
    "11110011 1110 1111 1000 dddd 00000000",     /* MRS APSR */
    "11110011 1000 nnnn 1000 1000 00000000",     /* MSR APSR */
    "11110011 1010 1111 1000 0000 00000000",     /* NOP */
    "11110011 1011 1111 1000 1111 010. 1111",    /* DSB, DMB */
    "1111100. 1001 nnnn 1111 ............",      /* PLD, PLI */
};

static const char *const memory[] = {
    "01001 ddd ........",                       /* literal */
    "0101 ... XXX BBB ddd",                     /* register offset */
    "011 .. ..... BBB ddd",                     /* words and bytes */
    "1000 . ..... BBB ddd",                     /* halfwords */
    "1001 . ddd ........",                      /* from SP */
    "1011 010 l llllllll",                      /* PUSH */
    "1011 110 0 llllllll",                      /* POP */
    "11000 WWW LLLLLLLL",                       /* STM */
    "11001 WWW llllllll",                       /* LDM */
    "11111000 1 0.. BBBB dddd ............",    /* bytes and halfwords */
    "11111000 1 10. BBBB dddd ............",    /* words */
    "11111001 1 0.1 BBBB dddd ............",    /* signed */
    "11111000 0 0.. BBBB TTTT 1..1 ........",   /* with write-back */
    "11111000 0 10. BBBB TTTT 1..1 ........",   /* words */
    "11111001 0 0.1 BBBB TTTT 1..1 ........",   /* signed */
    "11111000 0 0.. BBBB dddd 11.0 ........",   /* below the base, or unprivileged */
    "11111000 0 10. BBBB dddd 11.0 ........",   /* words */
    "11111001 0 0.1 BBBB dddd 11.0 ........",   /* signed */
    "11111000 0 0.. BBBB dddd 000000 .. XXXX",  /* register offset */
    "11111000 0 10. BBBB dddd 000000 .. XXXX",  /* words */
    "11111001 0 0.1 BBBB dddd 000000 .. XXXX",  /* signed */
    "1111100. . 0.1 1111 dddd ............",    /* literal */
    "11111000 . 101 1111 dddd ............",    /* words */
    "11111000 0 10. 1101 dddd 1..1 ......00",   /* SP with write-back */
    "1110100 .. 1 1 . WWWW TTTT UUUU ........", /* LDRD, STRD with write-back */
    "1110100 1. 1 0 . WWWW TTTT UUUU ........", /* without */
    "1110100 01 0 0 . WWWW 0l0lllllllllllll",   /* LDM, STM */
    "1110100 10 0 0 . WWWW 0l0lllllllllllll",   /* descending */
    "1110100 01 0 1 . WWWW 0L0LLLLLLLLLLLLL",   /* with write-back */
    "1110100 10 0 1 . WWWW 0L0LLLLLLLLLLLLL",   /* descending */
    "1110100 01 0 1 1 1101 0l0lllllllllllll",   /* POP */
    "1110100 10 0 1 0 1101 0l0lllllllllllll",   /* PUSH */
};

static const char *const outside_it_blocks[] = {
    /* LDREX and STREX; with CLREX between; for bytes; for halfwords */
    "111010000101 WWWW TTTT 1111 00000011 | 111010000100 WWWW XXXX UUUU 00000011",
    ("111010000101 WWWW TTTT 1111 ........ | 1111001110111111 1000111100101111 |"
     "111010000100 WWWW XXXX UUUU ........"),
    "111010001101 BBBB TTTT 1111 0100 1111 | 111010001100 BBBB XXXX 1111 0100 UUUU",
    "111010001101 WWWW TTTT 1111 0101 1111 | 111010001100 WWWW XXXX 1111 0101 UUUU",
    /* CPS, and MSR to PRIMASK or BASEPRI; each read back */
    "10110110 011.0010 | 11110011 1110 1111 1000 dddd 00010000",
    "11110011 1000 nnnn 1000 1000 0001000. | 11110011 1110 1111 1000 dddd 0001000.",
    "11110011 1011 1111 1000 1111 0110 1111", /* ISB */
};

static const char *const conditional_branches[] = {
    "1101 cccc ........",                       /* B */
    "11110 . cccc ...... 10 . 0 . ...........", /* B */
    "1011 . 0 . 1 ..... nnn",                   /* CBZ, CBNZ */
};

static const char *const branches[] = {
    "11100 ...........",                                                          /* B */
    "11110 . .......... 1 . . 1 . ...........",                                   /* B, BL */
    "01000111 . JJJJ 000",                                                        /* BX, BLX */
    "01000110 1 JJJJ 111",                                                        /* MOV PC */
    "01000100 1 XXXX 111",                                                        /* ADD PC */
    "111010001101 BBBB 1111 0000 000. XXXX",                                      /* TBB, TBH */
    "111110001100 WWWW JJJJ 000000000000 | 111110000101 WWWW 1111 10.1 ......00", /* LDR PC */
    "111110001100 1101 JJJJ 000000001000 | 1011110 1 00010010",                   /* POP */
    "111110001100 WWWW JJJJ 000000000100 | 1110100010 0 1 WWWW 1100000000000000", /* LDM */
};

typedef struct {
    thumb_stream_t *stream;
    uint32_t reserved; /* registers set up for later in the IT block */
    uint32_t capitals;
    int8_t fields[128]; /* by letter; negative until chosen */
    uint16_t code[MAX_HALFWORDS];
    uint32_t length;
    uint32_t last; /* where the last instruction starts */
} draft_t;

static uint32_t below(thumb_stream_t *stream, size_t count)
{
    return (uint32_t)g_rand_int_range(stream->random, 0, (gint32)count);
}

#define ANY(stream, patterns) ((patterns)[below(stream, G_N_ELEMENTS(patterns))])

uint32_t thumb_stream_operand(GRand *random)
{
    uint32_t value = g_rand_int(random);
    uint32_t places = g_rand_int(random) % 32;
    uint32_t near_power = (1U << places) + value % 3 - 1;
    uint32_t choices[] = {value,      value,       value >> places, value % 40,
                          near_power, -near_power, value % 3 - 1,   0x7FFFFFFF + value % 3};
    return choices[g_rand_int(random) % G_N_ELEMENTS(choices)];
}

static void append(thumb_stream_t *stream, uint32_t halfword)
{
    uint16_t narrowed = (uint16_t)halfword;
    g_array_append_val(stream->code, narrowed);
}

/* MOVW, then MOVT. */
static void set_register(thumb_stream_t *stream, uint32_t number, uint32_t value)
{
    for (uint32_t top = 0; top < 2; top++) {
        uint32_t half = value >> 16 * top & 0xFFFF;
        append(stream, 0xF240 | top << 7 | (half >> 11 & 1) << 10 | half >> 12);
        append(stream, (half >> 8 & 7) << 12 | number << 8 | (half & 0xFF));
    }
}

static uint32_t choose_field(draft_t *draft, char letter, uint32_t width)
{
    thumb_stream_t *stream = draft->stream;
    if (letter == 'c') {
        return below(stream, 14);
    }
    bool capital = g_ascii_isupper(letter);
    uint32_t excluded = SP_AND_PC | draft->reserved | (capital ? draft->capitals : 0);
    uint32_t number = 0;
    do {
        number = below(stream, width == 3 ? 8 : 16);
    } while (excluded >> number & 1);
    draft->capitals |= (uint32_t)capital << number;
    uint32_t offset = below(stream, 256);
    if (letter == 'B' || letter == 'W') {
        set_register(stream, number, stream->data + (letter == 'W' ? offset & ~3U : offset));
    } else if (letter == 'X' || letter == 'J') {
        set_register(stream, number, letter == 'X' ? offset : (stream->landing + offset) | 1);
    }
    return number;
}

/* Of two registers or more. */
static uint32_t choose_list(draft_t *draft, uint32_t allowed)
{
    uint32_t list = 0;
    while (allowed && __builtin_popcount(list) < 2) {
        list = g_rand_int(draft->stream->random) & allowed & ~draft->reserved;
    }
    return list;
}

static uint32_t occurrences(const char *text, char letter)
{
    uint32_t count = 0;
    for (; *text; text++) {
        count += *text == letter;
    }
    return count;
}

static void draft_instruction(draft_t *draft, const char *pattern)
{
    uint32_t width = (uint32_t)strlen(pattern) - occurrences(pattern, ' ');
    g_assert_true(width == 16 || width == 32);
    uint32_t position = width;
    uint32_t encoding = 0;
    uint32_t listed = 0;
    for (const char *c = pattern; *c; c++) {
        if (*c == ' ') {
            continue;
        }
        position--;
        if (*c == 'l' || *c == 'L') {
            listed |= (uint32_t)(*c == 'l' || draft->fields['W'] != (int)position) << position;
        } else if (g_ascii_isalpha(*c)) {
            int8_t *field = &draft->fields[(int)*c];
            if (*field < 0) {
                *field = (int8_t)choose_field(draft, *c, occurrences(c, *c));
            }
            uint32_t place = (occurrences(c, *c) - 1) % 4;
            encoding |= ((uint32_t)*field >> place & 1) << position;
        } else {
            encoding |= (*c == '.' ? below(draft->stream, 2) : *c == '1') << position;
        }
    }
    encoding |= choose_list(draft, listed);
    draft->last = draft->length;
    for (; width; width -= 16) {
        draft->code[draft->length++] = (uint16_t)(encoding >> (width - 16));
    }
}

/* Appends only what sets its registers up. */
static draft_t draft_pattern(thumb_stream_t *stream, const char *pattern, uint32_t reserved)
{
    draft_t draft = {.stream = stream, .reserved = reserved};
    memset(draft.fields, -1, sizeof draft.fields);
    g_auto(GStrv) instructions = g_strsplit(pattern, "|", -1);
    for (char **instruction = instructions; *instruction; instruction++) {
        draft_instruction(&draft, *instruction);
    }
    return draft;
}

static void add_pattern(thumb_stream_t *stream, const char *pattern)
{
    draft_t draft = draft_pattern(stream, pattern, 0);
    g_array_append_vals(stream->code, draft.code, draft.length);
}

static void add_it(thumb_stream_t *stream, uint32_t members)
{
    uint32_t mask = (below(stream, 8) << 1 | 1) << (4 - members) & 0xF;
    append(stream, 0xBF00 | below(stream, 14) << 4 | mask);
}

/* Drafted from the end, so that no member spoils the address of a later one. */
static void add_it_block(thumb_stream_t *stream)
{
    draft_t drafts[4];
    uint32_t members = 1 + below(stream, 4);
    uint32_t reserved = 0;
    for (uint32_t i = members; i-- > 0;) {
        bool accesses = !reserved && below(stream, 3) == 0;
        const char *pattern = accesses ? ANY(stream, memory) : ANY(stream, arithmetic);
        drafts[i] = draft_pattern(stream, pattern, reserved);
        reserved |= accesses ? drafts[i].capitals : 0;
    }
    add_it(stream, members);
    for (uint32_t i = 0; i < members; i++) {
        g_array_append_vals(stream->code, drafts[i].code, drafts[i].length);
    }
}

void thumb_stream_add_straight(thumb_stream_t *stream)
{
    uint32_t percent = below(stream, 100);
    if (percent < 50) {
        add_pattern(stream, ANY(stream, arithmetic));
    } else if (percent < 75) {
        add_pattern(stream, ANY(stream, memory));
    } else if (percent < 80) {
        add_pattern(stream, ANY(stream, outside_it_blocks));
    } else {
        add_it_block(stream);
    }
}

void thumb_stream_add_branch(thumb_stream_t *stream)
{
    if (below(stream, 3) == 0) {
        add_pattern(stream, ANY(stream, conditional_branches));
        return;
    }
    draft_t draft = draft_pattern(stream, ANY(stream, branches), 0);
    g_array_append_vals(stream->code, draft.code, draft.last);
    if (below(stream, 3) == 0) {
        add_it(stream, 1);
    }
    g_array_append_vals(stream->code, draft.code + draft.last, draft.length - draft.last);
}
