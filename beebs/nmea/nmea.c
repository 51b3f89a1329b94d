/* Parses a GPS receiver's NMEA 0183 sentences (GGA, RMC, GSV) as they arrive, byte by byte. */
#include "support.h"

#include <stdbool.h>
#include <stdint.h>

#define LINE_SIZE 82
#define MAX_FIELDS 21
#define TAG(a, b, c) ((a) << 16 | (b) << 8 | (c))
#define EXPECTED 19116314

struct fix {
    int32_t second_of_day;
    int32_t latitude; /* Millionths of a degree, north positive. */
    int32_t longitude;
    int32_t altitude_dm;
    int32_t speed_mm_s;
    int32_t signal_db; /* Summed over the satellites in view. */
};

struct receiver {
    enum {
        IDLE,
        BODY,
        CHECK_HIGH,
        CHECK_LOW
    } state;
    uint8_t length;
    uint8_t fields;
    uint8_t parity;
    uint8_t starts[MAX_FIELDS];
    char line[LINE_SIZE];
};

static char stream[] = "$GPGGA,123456.00,5127.2345,N,00236.1209,W,1,06,1.0,112.4,M,47.0,M,,*77\r\n"
                       "$GPRMC,123456.00,V,5127.2345,N,00236.1209,W,0.0,54.7,170324,,,A*65\r\n"
                       "$GPGSV,2,1,06,03,12,040,41,07,23,093,38,11,34,146,,15,45,199,45*7B\r\n"
                       "$GPGSV,2,2,06,19,56,252,29,23,67,305,33*7C\r\n"
                       "$GPGGA,123557.00,5127.2511,N,00236.1004,W,1,07,1.1,113.1,M,47.0,M,,*7B\r\n"
                       "$GPRMC,123557.00,A,5127.2511,N,00236.1004,W,4.12,55.7,170324,,,A*4C\r\n"
                       "$GPRMC,123557.00,A,5127.2511,N"
                       "$GPVTG,55.7,T,,M,4.12,N,7.63,K,A*3F\r\n"
                       "$GPGGA,123658.00,3351.3377,S,15112.6190,E,1,08,1.2,-3.5,M,47.0,M,,*55\r\n"
                       "$GPRMC,123658/00,A,3351.3377,S,15112.6190,E,12.75,56.7,170324,,,A*72\r\n"
                       "$GPRMC,123658.00,A,3351.3377,S,15112.6190,E,12.75,56.7,170324,,,A*72\r\n"
                       "$GPGSV,2,1,06,03,12,040,43,07,23,093,38,11,34,146,,15,45,199,43*7F\r\n"
                       "$GPGSV,2,2,06,19,56,252,29,23,67,305,35*7A\r\n"
                       "$GPGGA,123759.00,3351.3902,S,15112.6844,E,1,09,1.3,0.8,M,47.0,M,,*7E\r\n"
                       "$GPRMC,123759.00,A,3351.3902,S,15112.6844,E,23.9,57.7,170324,,,A*42\r\n";

static const char *field(const struct receiver *rx, unsigned index)
{
    return index < rx->fields ? &rx->line[rx->starts[index]] : "";
}

/* Reads a decimal number as a whole count of its last wanted place. */
static int32_t to_fixed(const char *text, int places)
{
    bool negative = *text == '-';
    int32_t value = 0;

    for (text += negative; *text != '\0' && *text != '.'; text++) {
        value = value * 10 + (*text - '0');
    }
    text += *text == '.';
    while (places-- > 0) {
        value = value * 10 + (*text != '\0' ? *text++ - '0' : 0);
    }
    return negative ? -value : value;
}

/* The field is dddmm.mmmm, and the next one its hemisphere. */
static int32_t to_microdegrees(const struct receiver *rx, unsigned index)
{
    int32_t packed = to_fixed(field(rx, index), 4);
    int32_t angle = packed / 1000000 * 1000000 + packed % 1000000 * 100 / 60;
    char hemisphere = *field(rx, index + 1);
    return hemisphere == 'S' || hemisphere == 'W' ? -angle : angle;
}

static void apply_sentence(const struct receiver *rx, struct fix *fix)
{
    switch (TAG(rx->line[2], rx->line[3], rx->line[4])) {
    case TAG('G', 'G', 'A'):
        fix->latitude = to_microdegrees(rx, 2);
        fix->longitude = to_microdegrees(rx, 4);
        fix->altitude_dm = to_fixed(field(rx, 9), 1);
        break;
    case TAG('R', 'M', 'C'):
        if (*field(rx, 2) == 'A') {
            int32_t clock = to_fixed(field(rx, 1), 0);
            fix->second_of_day = clock / 10000 * 3600 + clock / 100 % 100 * 60 + clock % 100;
            fix->speed_mm_s = to_fixed(field(rx, 7), 2) * 1852 / 360;
        }
        break;
    case TAG('G', 'S', 'V'):
        if (*field(rx, 2) == '1') {
            fix->signal_db = 0;
        }
        for (unsigned index = 7; index < rx->fields; index += 4) {
            fix->signal_db += to_fixed(field(rx, index), 0);
        }
        break;
    default:
        break;
    }
}

static int hex_value(char c)
{
    return c >= 'A' ? c - 'A' + 10 : c - '0';
}

/* True when `c` completes a sentence with the right checksum. */
static bool receive(struct receiver *rx, char c)
{
    if (c == '$') {
        rx->state = BODY;
        rx->length = rx->parity = rx->starts[0] = 0;
        rx->fields = 1;
        return false;
    }
    switch (rx->state) {
    case BODY:
        if (rx->length == LINE_SIZE || rx->fields == MAX_FIELDS) {
            rx->state = IDLE;
        } else if (c == '*') {
            rx->line[rx->length] = '\0';
            rx->state = CHECK_HIGH;
        } else {
            rx->parity ^= (uint8_t)c;
            rx->line[rx->length++] = c;
            if (c == ',') {
                rx->line[rx->length - 1] = '\0';
                rx->starts[rx->fields++] = rx->length;
            }
        }
        return false;
    case CHECK_HIGH:
        rx->state = hex_value(c) == rx->parity >> 4 ? CHECK_LOW : IDLE;
        return false;
    case CHECK_LOW:
        rx->state = IDLE;
        return hex_value(c) == (rx->parity & 15) && rx->length >= 5;
    default:
        return false;
    }
}

void initialise_benchmark(void)
{
    hide_from_compiler(stream);
}

int benchmark(void)
{
    struct receiver rx = {.state = IDLE};
    struct fix fix = {0};
    uint32_t sum = 0;

    for (const char *c = stream; *c != '\0'; c++) {
        if (receive(&rx, *c)) {
            apply_sentence(&rx, &fix);
            sum = sum * 31 + (uint32_t)(fix.latitude + 3 * fix.longitude + fix.altitude_dm);
            sum = sum * 31 + (uint32_t)(fix.second_of_day + fix.speed_mm_s + fix.signal_db);
        }
    }
    return (int)(sum >> 1);
}

/* The stream was printed from a made-up track, with one sentence cut short and one corrupted.
 * EXPECTED was worked out from the track's numbers, without parsing. */
int verify_benchmark(int result)
{
    return result == EXPECTED;
}
