#include "tests/support/unit.h"

void assert_error_says(GError **error, const char *part)
{
    const char *message = *error != NULL ? (*error)->message : "(no error)";
    if (strstr(message, part) == NULL) {
        assert_string_equal(message, part);
    }
    g_clear_error(error);
}

char *unit_write(const char *folder, const char *name, const char *text)
{
    char *path = g_build_filename(folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);
    assert_int_equal(g_mkdir_with_parents(parent, 0700), 0);
    assert_true(files_write(path, text, strlen(text), NULL));
    return path;
}
