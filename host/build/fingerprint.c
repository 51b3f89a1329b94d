#include "build/fingerprint.h"

#include <string.h>
#include <sys/stat.h>

/* -1 unless it is a regular file. */
static int64_t written_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return -1;
    }
    return status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static void note_file(fingerprint_t *fingerprint, const char *path)
{
    if (g_ptr_array_find_with_equal_func(fingerprint->files, path, g_str_equal, NULL)) {
        return;
    }
    int64_t stamp = written_at(path);
    if (stamp >= 0) {
        g_ptr_array_add(fingerprint->files, g_strdup(path));
        g_array_append_val(fingerprint->stamps, stamp);
    }
}

/* Line markers name the files read. They stay out of the key, so that a program can move. */
static void read_preprocessed(char *text, fingerprint_t *fingerprint, GChecksum *sum)
{
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        char *open = strchr(line, '"');
        char *close = strrchr(line, '"');
        if (line[0] == '#' && line[1] == ' ' && open != close) {
            *close = '\0';
            g_autofree char *path = g_strcompress(open + 1);
            note_file(fingerprint, path);
        } else {
            digest_add_text(sum, line);
        }
    }
}

static bool preprocess(const builder_t *builder, const program_t *program, const char *level,
                       fingerprint_t *fingerprint, GChecksum *sum, GError **error)
{
    g_autoptr(GPtrArray) command = builder_command(builder, program, (const char *[]){level, NULL});
    command_add(command, "-E", NULL);
    command_add_all(command, (const char *const *)program->sources);
    g_auto(process_result_t) result = {0};
    if (!command_run(command, builder->scratch, &result, error)) {
        return false;
    }
    fingerprint->complete = fingerprint->complete && result.succeeded;
    read_preprocessed(result.output, fingerprint, sum);
    return true;
}

bool fingerprint_take(const builder_t *builder, const program_t *program,
                      fingerprint_t *fingerprint, GError **error)
{
    *fingerprint = (fingerprint_t){.complete = true,
                                   .files = g_ptr_array_new_with_free_func(g_free),
                                   .stamps = g_array_new(FALSE, FALSE, sizeof(int64_t))};
    g_autoptr(GChecksum) sum = digest_begin();
    digest_add_text(sum, builder->key.text);
    for (GStrv option = program->options; *option != NULL; option++) {
        if (!g_str_has_prefix(*option, "-I")) { /* the headers themselves count instead */
            digest_add_text(sum, *option);
        }
    }
    for (GStrv source = program->sources; *source != NULL; source++) {
        note_file(fingerprint, *source);
    }
    /* The level sets macros, and these may choose other headers. */
    static const char *const levels[] = {"-O0", "-O2", "-Os"};
    for (size_t i = 0; i < G_N_ELEMENTS(levels) && fingerprint->complete; i++) {
        if (!preprocess(builder, program, levels[i], fingerprint, sum, error)) {
            return false;
        }
    }
    for (guint i = 0; i < fingerprint->files->len; i++) {
        if (!digest_add_file(sum, fingerprint->files->pdata[i], NULL)) {
            fingerprint->complete = false;
        }
    }
    fingerprint->key = digest_end(sum);
    return true;
}

void fingerprint_clear(fingerprint_t *fingerprint)
{
    g_clear_pointer(&fingerprint->files, g_ptr_array_unref);
    g_clear_pointer(&fingerprint->stamps, g_array_unref);
}

bool fingerprint_check_fresh(const fingerprint_t *fingerprint, GError **error)
{
    for (guint i = 0; i < fingerprint->files->len; i++) {
        const char *path = fingerprint->files->pdata[i];
        if (written_at(path) != g_array_index(fingerprint->stamps, int64_t, i)) {
            return fail(error, ERROR_FAILED,
                        "%s changed while it was being measured; run the command again", path);
        }
    }
    return true;
}
