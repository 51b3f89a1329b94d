/* Splits a JSON device report into tokens by recursive descent, and refuses malformed ones. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define MAX_TOKENS 128
#define MAX_DEPTH 8
#define MALFORMED 6
#define EXPECTED 849985018

enum kind {
    OBJECT,
    ARRAY,
    STRING,
    NUMBER,
    LITERAL
};

struct token {
    uint16_t kind;
    uint16_t size; /* Members of an object or array, else characters after unescaping. */
};

struct reader {
    const char *at;
    unsigned count;
};

static char report[] =
    "{\n  \"device\": \"pump-07\",\n  \"firmware\": {\"version\": [2, 14, 0], \"signed\": true},\n"
    "  \"uptime\": 8640012,\n  \"note\": \"valve \\\"B\\\" at 40\\u00b0C\\r\\n\",\n"
    "  \"sensors\": [\n"
    "    {\"id\": 1, \"unit\": \"kPa\", \"samples\": [101.3, 101.25, 99.8, 1.02e2, 100]},\n"
    "    {\"id\": 2, \"unit\": \"l/min\", \"samples\": [0, 0.5, 12.75, 13.125, 12.5]},\n"
    "    {\"id\": 3, \"unit\": \"degC\", \"samples\": [-4.5, -3.25, -1E-2, 2, 7.5]},\n"
    "    {\"id\": 4, \"unit\": null, \"samples\": []}\n  ],\n"
    "  \"network\": {\"ssid\": \"plant\\/north\", \"dhcp\": false, \"rssi\": -67, \"peers\": {}},\n"
    "  \"calibration\": {\"date\": \"2024-03-17T09:30:00Z\", \"by\": \"factory\",\n"
    "                  \"curve\": [[0, 0.012], [1024, 24.87], [2048, 50.11], [4095, 99.96]]},\n"
    "  \"schedule\": [[6, 30, true], [12, 0, false], [18, 45, true]],\n"
    "  \"alarms\": [{\"code\": \"E041\", \"text\": \"Inlet pressure below the lower limit\"},\n"
    "             {\"code\": \"W112\", \"text\": \"Filter change due in\\t14 days\"}]\n}\n";

static char malformed[MALFORMED][24] = {
    "{\"a\": [1, 2,]}", "{\"a\" 1}", "[\"\\u12g4\"]", "[1.e5]", "[true, nul]", "[0] 1",
};

static struct token tokens[MAX_TOKENS];

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static char peek(struct reader *in)
{
    while (*in->at == ' ' || *in->at == '\n' || *in->at == '\r' || *in->at == '\t') {
        in->at++;
    }
    return *in->at;
}

static bool accept(struct reader *in, char c)
{
    if (*in->at != c) {
        return false;
    }
    in->at++;
    return true;
}

static bool read_digits(struct reader *in)
{
    const char *start = in->at;
    while (is_digit(*in->at)) {
        in->at++;
    }
    return in->at != start;
}

/* Each read_ function below returns the token's size, or -1. */
static int read_number(struct reader *in)
{
    const char *start = in->at;
    accept(in, '-');
    if (!accept(in, '0') && !read_digits(in)) {
        return -1;
    }
    if (accept(in, '.') && !read_digits(in)) {
        return -1;
    }
    if (accept(in, 'e') || accept(in, 'E')) {
        in->at += *in->at == '+' || *in->at == '-';
        if (!read_digits(in)) {
            return -1;
        }
    }
    return (int)(in->at - start);
}

static int read_string(struct reader *in)
{
    int size = 0;
    for (in->at++; !accept(in, '"'); size++) {
        if ((unsigned char)*in->at < ' ') {
            return -1;
        }
        if (*in->at++ != '\\') {
            continue;
        }
        switch (*in->at++) {
        case 'u':
            for (int i = 0; i < 4; i++, in->at++) {
                if (!is_digit(*in->at) && (unsigned)((*in->at | ' ') - 'a') > 5) {
                    return -1;
                }
            }
            break;
        case '"':
        case '\\':
        case '/':
        case 'b':
        case 'f':
        case 'n':
        case 'r':
        case 't':
            break;
        default:
            return -1;
        }
    }
    return size;
}

static int read_literal(struct reader *in, const char *word)
{
    int size = 0;
    while (word[size] != '\0') {
        if (!accept(in, word[size++])) {
            return -1;
        }
    }
    return size;
}

static bool read_value(struct reader *in, unsigned depth);

static int read_members(struct reader *in, char close, unsigned depth)
{
    int size = 0;
    in->at++;
    while (peek(in) != close) {
        if (size++ > 0 && !accept(in, ',')) {
            return -1;
        }
        if (close == '}') {
            if (peek(in) != '"' || !read_value(in, depth) || peek(in) != ':') {
                return -1;
            }
            in->at++;
        }
        if (!read_value(in, depth)) {
            return -1;
        }
    }
    in->at++;
    return size;
}

static bool read_value(struct reader *in, unsigned depth)
{
    if (in->count == MAX_TOKENS || depth > MAX_DEPTH) {
        return false;
    }
    struct token *token = &tokens[in->count++];
    char first = peek(in);
    int size;

    if (first == '{' || first == '[') {
        token->kind = first == '{' ? OBJECT : ARRAY;
        size = read_members(in, first == '{' ? '}' : ']', depth + 1);
    } else if (first == '"') {
        token->kind = STRING;
        size = read_string(in);
    } else if (first >= 'a') {
        token->kind = LITERAL;
        size = read_literal(in, first == 't' ? "true" : first == 'f' ? "false" : "null");
    } else {
        token->kind = NUMBER;
        size = read_number(in);
    }
    token->size = (uint16_t)size;
    return size >= 0;
}

/* The number of tokens, or 0 if the text is not JSON. */
static unsigned tokenise(const char *text)
{
    struct reader in = {text, 0};
    return read_value(&in, 0) && peek(&in) == '\0' ? in.count : 0;
}

void initialise_benchmark(void)
{
    hide_from_compiler(report);
    hide_from_compiler(malformed);
}

int benchmark(void)
{
    uint32_t sum = 0;
    for (unsigned i = 0; i < MALFORMED; i++) {
        sum += tokenise(malformed[i]);
    }
    unsigned count = tokenise(report);
    for (unsigned i = 0; i < count; i++) {
        sum = sum * 31 + tokens[i].size * 8U + tokens[i].kind;
    }
    return (int)(sum >> 1);
}

/* EXPECTED comes from walking what Python's json module reads; it too refuses the malformed. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
