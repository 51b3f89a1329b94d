#include "report/lines.h"

struct lines {
    GMutex lock;
    progress_t *progress;
    size_t count;
    size_t next;
    char **waiting;
};

lines_t *lines_new(progress_t *progress, size_t count)
{
    lines_t *lines = g_new(lines_t, 1);
    *lines = (lines_t){.progress = progress, .count = count, .waiting = g_new0(char *, count)};
    g_mutex_init(&lines->lock);
    return lines;
}

static void print_next(lines_t *lines)
{
    g_autofree char *line = lines->waiting[lines->next++];
    if (line != NULL) {
        progress_result(lines->progress, line);
    }
}

void lines_free(lines_t *lines)
{
    while (lines->next < lines->count) {
        print_next(lines);
    }
    g_mutex_clear(&lines->lock);
    g_free(lines->waiting);
    g_free(lines);
}

void lines_put(lines_t *lines, size_t index, char *line)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&lines->lock);
    lines->waiting[index] = line;
    while (lines->next < lines->count && lines->waiting[lines->next] != NULL) {
        print_next(lines);
    }
}
