/* Turns 64-bit millisecond timestamps into local dates and ISO weeks, and back again. */
#include <stdbool.h>
#include <stdint.h>

#include "support.h"

#define EVENTS 64
#define MS_PER_HOUR 3600000
#define MS_PER_DAY (24 * MS_PER_HOUR)
#define DAYS_TO_1970 719468 /* from 1 March of the year 0 */

struct date_time {
    int32_t year;
    int32_t month; /* from 1 */
    int32_t day;   /* from 1 */
    int32_t hour, minute, second, millisecond;
};

static int64_t timestamps[EVENTS]; /* since 1970, UTC, and not before it */
static int32_t zone_hours;
static int round_trips;

static bool is_leap(int32_t year)
{
    return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
}

static int32_t days_in_month(int32_t year, int32_t month)
{
    switch (month) {
    case 2:
        return is_leap(year) ? 29 : 28;
    case 4:
    case 6:
    case 9:
    case 11:
        return 30;
    default:
        return 31;
    }
}

/* Days since 1970. Starting the year in March puts the leap day last. */
static int32_t day_number(int32_t year, int32_t month, int32_t day)
{
    if (month < 3) {
        year--;
        month += 12;
    }
    return 365 * year + year / 4 - year / 100 + year / 400 + (153 * (month - 3) + 2) / 5 + day - 1 -
           DAYS_TO_1970;
}

/* Monday is 0. */
static int32_t weekday(int32_t days)
{
    return (days + 3) % 7;
}

static int32_t year_of(int32_t days)
{
    int32_t year = 1970 + days / 365;
    while (day_number(year, 1, 1) > days) {
        year--;
    }
    return year;
}

/* A week belongs to the year that has its Thursday. */
static int32_t iso_week(int32_t days)
{
    int32_t thursday = days - weekday(days) + 3;
    return (thursday - day_number(year_of(thursday), 1, 1)) / 7 + 1;
}

/* Clocks in the European Union change at 01:00 UTC on the last Sundays of March and October. */
static int64_t clock_change(int32_t year, int32_t month)
{
    int32_t last = day_number(year, month, 31);
    return (int64_t)(last - (weekday(last) + 1) % 7) * MS_PER_DAY + MS_PER_HOUR;
}

static int64_t to_local(int64_t utc)
{
    int32_t year = year_of((int32_t)(utc / MS_PER_DAY));
    bool summer = utc >= clock_change(year, 3) && utc < clock_change(year, 10);
    return utc + (zone_hours + summer) * MS_PER_HOUR;
}

static void split(struct date_time *t, int64_t time)
{
    int32_t days = (int32_t)(time / MS_PER_DAY);
    int32_t ms = (int32_t)(time % MS_PER_DAY);
    t->hour = ms / MS_PER_HOUR;
    t->minute = ms / 60000 % 60;
    t->second = ms / 1000 % 60;
    t->millisecond = ms % 1000;

    t->year = year_of(days);
    days -= day_number(t->year, 1, 1);
    for (t->month = 1; days >= days_in_month(t->year, t->month); t->month++) {
        days -= days_in_month(t->year, t->month);
    }
    t->day = days + 1;
}

static int64_t join(const struct date_time *t)
{
    int64_t hours = (int64_t)day_number(t->year, t->month, t->day) * 24 + t->hour;
    return ((hours * 60 + t->minute) * 60 + t->second) * 1000 + t->millisecond;
}

void initialise_benchmark(void)
{
    for (int i = 0; i < EVENTS; i++) {
        timestamps[i] = 951782400000 + i * 71234567891; /* from 29 February 2000 to 2142 */
    }
    zone_hours = 1;
    hide_from_compiler(timestamps);
    hide_from_compiler(&zone_hours);
}

int benchmark(void)
{
    uint32_t digest = 0;
    for (int i = 0; i < EVENTS; i++) {
        struct date_time t;
        int64_t local = to_local(timestamps[i]);
        split(&t, local);
        round_trips += join(&t) == local;
        digest = digest * 53 + (uint32_t)(t.year * 10000 + t.month * 100 + t.day);
        digest = digest * 53 + (uint32_t)(t.hour * 10000 + t.minute * 100 + t.second);
        digest = digest * 53 + (uint32_t)iso_week(day_number(t.year, t.month, t.day));
    }
    return (int)(digest & 0x7fffffff);
}

/* Every date must convert back. The digest is from Python's datetime, in the zone Europe/Berlin. */
int verify_benchmark(int result)
{
    return round_trips == EVENTS && result == 0x1fab414b;
}
