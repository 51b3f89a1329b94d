#include "build/fingerprint.h"

#include <string.h>
#include <sys/stat.h>

const char *const fingerprint_levels[] = {"-O0", "-O2", "-Os", NULL};

/* -1 unless it is a regular file. */
static int64_t written_at(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode)) {
        return -1;
    }
    return status.st_mtim.tv_sec * 1000000000 + status.st_mtim.tv_nsec;
}

static void note_file(fingerprint_t *fingerprint, const program_t *program, const char *name)
{
    g_autofree char *path = program->working_folder != NULL && !g_path_is_absolute(name)
                                ? g_build_filename(program->working_folder, name, NULL)
                                : g_strdup(name);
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
static void read_preprocessed(char *text, const program_t *program, fingerprint_t *fingerprint,
                              GChecksum *sum)
{
    char *rest = NULL;
    for (char *line = strtok_r(text, "\n", &rest); line != NULL;
         line = strtok_r(NULL, "\n", &rest)) {
        char *open = strchr(line, '"');
        char *close = strrchr(line, '"');
        if (line[0] == '#' && line[1] == ' ' && open != close) {
            *close = '\0';
            g_autofree char *path = g_strcompress(open + 1);
            note_file(fingerprint, program, path);
        } else {
            digest_add_text(sum, line);
        }
    }
}

static bool preprocess(const builder_t *builder, const program_t *program, const char *variant,
                       fingerprint_t *fingerprint, GChecksum *sum, GError **error)
{
    g_autoptr(GPtrArray) command =
        builder_command(builder, program, (const char *[]){variant, NULL});
    command_add(command, "-E", NULL);
    command_add_all(command, (const char *const *)program->sources);
    g_auto(process_result_t) result = {0};
    if (!builder_run(builder, program, command, &result, error)) {
        return false;
    }
    fingerprint->complete = fingerprint->complete && result.succeeded;
    read_preprocessed(result.output, program, fingerprint, sum);
    return true;
}

fingerprint_t fingerprint_of_nothing(digest_t key)
{
    return (fingerprint_t){key, true, g_ptr_array_new_with_free_func(g_free),
                           g_array_new(FALSE, FALSE, sizeof(int64_t))};
}

static void add_options(GChecksum *sum, GStrv options)
{
    for (GStrv option = options; options != NULL && *option != NULL; option++) {
        if (!g_str_has_prefix(*option, "-I")) { /* the headers themselves count instead */
            digest_add_text(sum, *option);
        }
    }
}

bool fingerprint_take(const builder_t *builder, const program_t *program,
                      const char *const *variants, fingerprint_t *fingerprint, GError **error)
{
    *fingerprint = fingerprint_of_nothing((digest_t){""});
    g_autoptr(GChecksum) sum = digest_begin();
    digest_add_text(sum, builder->key.text);
    add_options(sum, program->own_flags);
    add_options(sum, program->options);
    for (GStrv source = program->sources; *source != NULL; source++) {
        note_file(fingerprint, program, *source);
    }
    if (variants == NULL && !preprocess(builder, program, NULL, fingerprint, sum, error)) {
        return false;
    }
    for (; variants != NULL && *variants != NULL && fingerprint->complete; variants++) {
        if (!preprocess(builder, program, *variants, fingerprint, sum, error)) {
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
