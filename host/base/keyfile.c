#include "base/keyfile.h"

#include <string.h>

#include "base/text.h"

enum {
    MAX_BYTES = 1 << 20
};

struct keyfile {
    char *path;
    GKeyFile *keys;
    GKeyFile *asked; /* the names that the reader knows */
    GError *error;
};

void keyfile_refuse(keyfile_t *file, const char *group, const char *key, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *cause = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (file->error == NULL) {
        fail(&file->error, ERROR_USAGE, "%s: [%s] %s: %s", file->path, group, key, cause);
    }
}

keyfile_t *keyfile_open(const char *path, const char *group, uint32_t newest, GError **error)
{
    g_autofree char *text = text_read_file(path, MAX_BYTES, error);
    if (text == NULL) {
        return NULL;
    }
    g_autoptr(keyfile_t) file = g_new(keyfile_t, 1);
    *file = (keyfile_t){g_strdup(path), g_key_file_new(), g_key_file_new(), NULL};
    g_autoptr(GError) cause = NULL;
    if (!g_key_file_load_from_data(file->keys, text, strlen(text), G_KEY_FILE_NONE, &cause)) {
        fail(error, ERROR_USAGE, "%s: %s", path, cause->message);
        return NULL;
    }
    uint32_t version = keyfile_number(file, group, "version", 1, UINT32_MAX);
    if (version > newest) {
        keyfile_refuse(file, group, "version",
                       "%u is newer than this beebs-tune reads (%u); upgrade beebs-tune", version,
                       newest);
    }
    if (file->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&file->error));
        return NULL;
    }
    return g_steal_pointer(&file);
}

void keyfile_free(keyfile_t *file)
{
    g_free(file->path);
    g_key_file_unref(file->keys);
    g_key_file_unref(file->asked);
    g_clear_error(&file->error);
    g_free(file);
}

GStrv keyfile_groups(const keyfile_t *file)
{
    return g_key_file_get_groups(file->keys, NULL);
}

GStrv keyfile_keys(const keyfile_t *file, const char *group)
{
    return g_key_file_get_keys(file->keys, group, NULL, NULL);
}

bool keyfile_has_group(keyfile_t *file, const char *group)
{
    /* A key file makes a group only for a key. */
    g_key_file_set_value(file->asked, group, "-", "");
    g_key_file_remove_key(file->asked, group, "-", NULL);
    return g_key_file_has_group(file->keys, group);
}

bool keyfile_has(keyfile_t *file, const char *group, const char *key)
{
    g_key_file_set_value(file->asked, group, key, "");
    return g_key_file_has_key(file->keys, group, key, NULL);
}

char *keyfile_text(keyfile_t *file, const char *group, const char *key)
{
    if (!keyfile_has(file, group, key)) {
        keyfile_refuse(file, group, key, "missing");
        return g_strdup("");
    }
    g_autofree char *value = g_key_file_get_value(file->keys, group, key, NULL);
    return g_strstrip(g_utf8_make_valid(value, -1));
}

GStrv keyfile_words(keyfile_t *file, const char *group, const char *key)
{
    g_autofree char *text = keyfile_text(file, group, key);
    g_autoptr(GError) cause = NULL;
    GStrv words = text_split_words(text, &cause);
    if (words == NULL) {
        keyfile_refuse(file, group, key, "%s", cause->message);
        return g_new0(char *, 1);
    }
    return words;
}

uint32_t keyfile_number(keyfile_t *file, const char *group, const char *key, uint32_t least,
                        uint32_t most)
{
    g_autofree char *text = keyfile_text(file, group, key);
    uint64_t value = 0;
    if (!text_parse_size(text, &value) || value < least || value > most) {
        keyfile_refuse(file, group, key, "'%s' is not a number from %u to %u", text, least, most);
        return least;
    }
    return (uint32_t)value;
}

bool keyfile_boolean(keyfile_t *file, const char *group, const char *key)
{
    g_autofree char *text = keyfile_text(file, group, key);
    bool value = g_ascii_strcasecmp(text, "true") == 0;
    if (!value && g_ascii_strcasecmp(text, "false") != 0) {
        keyfile_refuse(file, group, key, "'%s' is neither true nor false", text);
    }
    return value;
}

static bool all_known(const char *kind, GStrv names, GStrv known, GError **error)
{
    for (; *names != NULL; names++) {
        if (!g_strv_contains((const char *const *)known, *names)) {
            return fail_unknown(error, kind, *names, (const char *const *)known);
        }
    }
    return true;
}

bool keyfile_finish(keyfile_t *file, GError **error)
{
    /* A misspelt name comes first: it is the cause of the "missing" that it leads to. */
    g_auto(GStrv) groups = keyfile_groups(file);
    g_auto(GStrv) known_groups = g_key_file_get_groups(file->asked, NULL);
    bool known = all_known("group", groups, known_groups, error);
    for (GStrv group = groups; known && *group != NULL; group++) {
        g_auto(GStrv) keys = keyfile_keys(file, *group);
        g_auto(GStrv) known_keys = g_key_file_get_keys(file->asked, *group, NULL, NULL);
        known = all_known("key", keys, known_keys, error);
    }
    if (!known) {
        g_prefix_error(error, "%s: ", file->path);
        return false;
    }
    if (file->error != NULL) {
        g_propagate_error(error, g_steal_pointer(&file->error));
        return false;
    }
    return true;
}
