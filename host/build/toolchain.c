#include "build/toolchain.h"

#include <string.h>
#include <zlib.h>

#include "build/scope.h"

#define DRIVER "arm-none-eabi-gcc"
#define MEMORY_BYTES (UINT64_C(4) << 30)

GPtrArray *toolchain_command(const toolchain_t *toolchain)
{
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);
    command_add(command, toolchain->gcc, NULL);
    return command;
}

void command_add(GPtrArray *command, const char *word, ...)
{
    va_list words;
    va_start(words, word);
    for (; word != NULL; word = va_arg(words, const char *)) {
        g_ptr_array_add(command, g_strdup(word));
    }
    va_end(words);
}

void command_add_all(GPtrArray *command, const char *const *words)
{
    for (; *words != NULL; words++) {
        command_add(command, *words, NULL);
    }
}

bool command_run(GPtrArray *command, const char *scratch, process_result_t *result, GError **error)
{
    return command_run_in(NULL, command, scratch, result, error);
}

bool command_run_in(const char *folder, GPtrArray *command, const char *scratch,
                    process_result_t *result, GError **error)
{
    process_limits_t limits = {TOOLCHAIN_CPU_SECONDS, MEMORY_BYTES, scratch, folder};
    g_ptr_array_add(command, NULL);
    bool ran = process_run((const char *const *)command->pdata, &limits, result, error);
    g_ptr_array_set_size(command, (int)command->len - 1);
    return ran;
}

static char *find_driver(const char *where, GError **error)
{
    if (where == NULL) {
        char *found = g_find_program_in_path(DRIVER);
        if (found == NULL) {
            fail(error, ERROR_FAILED,
                 DRIVER " is not on PATH: install the package gcc-arm-none-eabi, or give "
                        "--toolchain");
        }
        return found;
    }
    static const char *const endings[] = {"", "gcc", "-gcc", "/" DRIVER, "/bin/" DRIVER};
    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        g_autofree char *path = g_strconcat(where, endings[i], NULL);
        char *found = g_find_program_in_path(path);
        if (found != NULL) {
            return found;
        }
    }
    fail(error, ERROR_USAGE, "--toolchain: found no " DRIVER " at '%s'", where);
    return NULL;
}

static char *line_after(const char *text, const char *start)
{
    const char *line = strstr(text, start);
    if (line == NULL) {
        return g_strdup("");
    }
    line += strlen(start);
    return g_strstrip(g_strndup(line, strcspn(line, "\n")));
}

static bool identify(toolchain_t *toolchain, GChecksum *sum, GError **error)
{
    g_autoptr(GPtrArray) command = toolchain_command(toolchain);
    command_add(command, "-v", NULL);
    g_auto(process_result_t) result = {0};
    if (!command_run(command, NULL, &result, error)) {
        return false;
    }
    g_autofree char *target = line_after(result.errors, "Target: ");
    g_autofree char *configuration = line_after(result.errors, "Configured with: ");
    toolchain->version = line_after(result.errors, "gcc version ");
    if (!g_str_has_prefix(target, "arm") || toolchain->version[0] == '\0') {
        return fail(error, ERROR_USAGE, "%s is not a GCC for 32-bit Arm", toolchain->gcc);
    }
    digest_add_text(sum, toolchain->version);
    digest_add_text(sum, configuration);
    return true;
}

static bool add_library(const toolchain_t *toolchain, const char *name, GChecksum *sum,
                        GError **error)
{
    g_autoptr(GPtrArray) command = toolchain_command(toolchain);
    g_autofree char *query = g_strconcat("-print-file-name=", name, NULL);
    command_add(command, "-mcpu=cortex-m3", "-mthumb", query, NULL);
    g_auto(process_result_t) result = {0};
    if (!command_run(command, NULL, &result, error)) {
        return false;
    }
    const char *path = g_strchomp(result.output);
    g_autoptr(GMappedFile) library =
        g_path_is_absolute(path) ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    if (library == NULL) {
        return fail(error, ERROR_FAILED,
                    "%s has no %s: install the package libnewlib-arm-none-eabi", toolchain->gcc,
                    name);
    }
    /* A CRC, since SHA-256 of these megabytes would take longer than a stored measurement. */
    guint64 crc = GUINT64_TO_LE(crc32_z(0, (const Bytef *)g_mapped_file_get_contents(library),
                                        g_mapped_file_get_length(library)));
    digest_add(sum, &crc, sizeof crc);
    return true;
}

toolchain_t *toolchain_open(const char *where, GError **error)
{
    g_autoptr(toolchain_t) toolchain = g_new0(toolchain_t, 1);
    g_autoptr(GChecksum) sum = digest_begin();
    toolchain->gcc = find_driver(where, error);
    if (toolchain->gcc == NULL || !identify(toolchain, sum, error) ||
        !add_library(toolchain, "libc.a", sum, error) ||
        !add_library(toolchain, "libm.a", sum, error) ||
        !add_library(toolchain, "libgcc.a", sum, error)) {
        return NULL;
    }
    toolchain->key = digest_end(sum);
    return g_steal_pointer(&toolchain);
}

void toolchain_free(toolchain_t *toolchain)
{
    g_free(toolchain->gcc);
    g_free(toolchain->version);
    g_free(toolchain);
}

bool toolchain_check_spelling(const toolchain_t *toolchain, const char *const *flags,
                              GError **error)
{
    /* With -### the driver checks its options and runs nothing. */
    g_autoptr(GPtrArray) command = toolchain_command(toolchain);
    command_add(command, "-###", "-S", "-xc", "/dev/null", NULL);
    for (; *flags != NULL; flags++) {
        if (scope_file(*flags) == NULL) {
            command_add(command, *flags, NULL);
        }
    }
    g_auto(process_result_t) result = {0};
    if (!command_run(command, NULL, &result, error)) {
        return false;
    }
    g_autofree char *complaint = line_after(result.errors, "error: unrecognized ");
    return complaint[0] == '\0' || fail(error, ERROR_USAGE, "unrecognized %s", complaint);
}
