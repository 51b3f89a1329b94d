#include "report/fragment.h"

#include <string.h>

#include "base/text.h"
#include "report/json.h"

static const file_flags_t *file_at(const fragment_t *fragment, guint index)
{
    return &g_array_index(fragment->files, file_flags_t, index);
}

static bool has_sections(const char *const *flags)
{
    return g_strv_contains(flags, "-ffunction-sections") ||
           g_strv_contains(flags, "-fdata-sections");
}

static void append_comment(GString *text, const fragment_t *fragment, const char *advice)
{
    g_autofree char *summary =
        g_strdelimit(g_utf8_make_valid(fragment->summary, -1), "\n\r\\", ' ');
    g_string_append_printf(text, "# %s\n# %s\n", summary, advice);
}

/* As one line of a makefile that the shell will read. */
static char *for_make(const char *const *flags)
{
    g_autofree char *line = text_join_words(flags);
    GString *text = g_string_new(line);
    g_string_replace(text, "$", "$$", 0);
    g_string_replace(text, "#", "\\#", 0);
    return g_string_free(text, FALSE);
}

bool fragment_make(const fragment_t *fragment, GString *text, GError **error)
{
    append_comment(text, fragment,
                   "Include this at the end of a GNU makefile, and build everything afresh.");
    if (fragment->files == NULL) {
        g_autofree char *flags = for_make(fragment->flags);
        g_string_append_printf(text, "override CFLAGS += %s\n", flags);
        if (g_strv_contains(fragment->flags, "-flto") || has_sections(fragment->flags)) {
            g_string_append_printf(text, "override LDFLAGS += %s -Wl,--gc-sections\n", flags);
        }
        return true;
    }
    /* By source, since objects have other names in each build. */
    g_string_append(
        text, "beebs_tune_folder := $(dir $(lastword $(MAKEFILE_LIST)))\n"
              "beebs_tune_differs = $(subst $(abspath $<),,$(abspath $(beebs_tune_folder)$1))\n");
    for (guint i = 0; i < fragment->files->len; i++) {
        const file_flags_t *file = file_at(fragment, i);
        g_autofree char *flags = for_make((const char *const *)file->flags);
        if (strpbrk(file->path, " \t\n,()$#;\\") != NULL) {
            return fail(error, ERROR_USAGE,
                        "a makefile cannot name '%s'; use --format response --file for it",
                        file->path);
        }
        g_string_append_printf(text,
                               "\nbeebs_tune_flags_%u := %s\nbeebs_tune_flags += $(if $(call "
                               "beebs_tune_differs,%s),,$(beebs_tune_flags_%u))\n",
                               i + 1, flags, file->path, i + 1);
    }
    g_string_append(text, "\n%: private override CFLAGS += $(beebs_tune_flags)\n");
    return true;
}

static void append_for_cmake(GString *text, const char *prefix, const char *word)
{
    g_string_append_printf(text, " \"%s", prefix);
    for (; *word != '\0'; word++) {
        g_string_append_printf(text, strchr("\\\"$;", *word) != NULL ? "\\%c" : "%c", *word);
    }
    g_string_append_c(text, '"');
}

static void append_cmake_call(GString *text, const char *const *words)
{
    for (; *words != NULL; words++) {
        append_for_cmake(text, "", *words);
    }
    g_string_append(text, ")\n");
}

bool fragment_cmake(const fragment_t *fragment, GString *text, G_GNUC_UNUSED GError **error)
{
    if (fragment->files == NULL) {
        append_comment(text, fragment, "Include this before any target is made.");
        g_string_append(text, "set(BEEBS_TUNE_FLAGS");
        append_cmake_call(text, fragment->flags);
        g_string_append(text, "add_compile_options(${BEEBS_TUNE_FLAGS})\n");
        if (g_strv_contains(fragment->flags, "-flto") || has_sections(fragment->flags)) {
            g_string_append(text, "add_link_options(${BEEBS_TUNE_FLAGS} LINKER:--gc-sections)\n");
        }
        return true;
    }
    append_comment(text, fragment,
                   "Include this at the end of the top CMakeLists.txt. It needs CMake 3.18.");
    /* A source's properties are seen only by the targets of the directory that they are set for. */
    g_string_append(text,
                    "function(beebs_tune_add directory source)\n"
                    "  set_property(SOURCE \"${source}\" DIRECTORY \"${directory}\" APPEND "
                    "PROPERTY COMPILE_OPTIONS ${ARGN})\n"
                    "  get_property(children DIRECTORY \"${directory}\" PROPERTY SUBDIRECTORIES)\n"
                    "  foreach(child IN LISTS children)\n"
                    "    beebs_tune_add(\"${child}\" \"${source}\" ${ARGN})\n"
                    "  endforeach()\n"
                    "endfunction()\n\n");
    for (guint i = 0; i < fragment->files->len; i++) {
        g_string_append(text, "beebs_tune_add(\"${CMAKE_SOURCE_DIR}\"");
        append_for_cmake(text, "${CMAKE_CURRENT_LIST_DIR}/", file_at(fragment, i)->path);
        append_cmake_call(text, (const char *const *)file_at(fragment, i)->flags);
    }
    return true;
}

bool fragment_platformio(const fragment_t *fragment, GString *text, G_GNUC_UNUSED GError **error)
{
    if (fragment->files == NULL) {
        g_autofree char *flags = text_join_words(fragment->flags);
        append_comment(text, fragment, "Put this in your [env] section of platformio.ini.");
        g_string_append(text, "build_unflags =");
        for (const char *const *level =
                 (const char *[]){"-O0", "-Og", "-O1", "-O2", "-O3", "-Os", NULL};
             *level != NULL; level++) {
            if (!g_strv_contains(fragment->flags, *level)) {
                g_string_append_printf(text, " %s", *level);
            }
        }
        g_string_append_printf(text, "\nbuild_flags = %s\n", flags);
        return true;
    }
    append_comment(
        text, fragment,
        "Save this beside platformio.ini, and name it there: extra_scripts = pre:beebs_tune.py");
    g_string_append(text, "import os\n\nImport(\"env\")\n\nFLAGS: \"dict[str, list[str]]\" = {\n");
    for (guint i = 0; i < fragment->files->len; i++) {
        /* JSON's strings and lists are Python's too. */
        g_autofree char *line = report_json_line(
            json_pack("{so}", file_at(fragment, i)->path,
                      report_json_words((const char *const *)file_at(fragment, i)->flags)));
        g_string_append_printf(text, "    %.*s,\n", (int)strlen(line) - 2, line + 1);
    }
    g_string_append(
        text,
        "}\n\n\n"
        "def add_flags(env: \"SCons.Environment.Base\", node: \"SCons.Node.FS.File\") -> object:\n"
        "    path = os.path.relpath(node.srcnode().get_abspath(), env.subst(\"$PROJECT_DIR\"))\n"
        "    flags = FLAGS.get(path.replace(os.sep, \"/\"))\n"
        "    if not flags:\n"
        "        return node\n"
        "    # A copy of CCFLAGS would miss what a post: script adds to it.\n"
        "    return env.Object(node, CCCOM=env[\"CCCOM\"] + \" $BEEBS_TUNE_FLAGS\",\n"
        "                      BEEBS_TUNE_FLAGS=[Literal(flag) for flag in flags])\n\n\n"
        "env.AddBuildMiddleware(add_flags)\n");
    return true;
}

bool fragment_response(const fragment_t *fragment, GString *text, GError **error)
{
    const char *const *flags = fragment->flags;
    for (guint i = 0; fragment->files != NULL && i < fragment->files->len; i++) {
        const char *const *own = (const char *const *)file_at(fragment, i)->flags;
        if (i > 0 && !g_strv_equal(flags, own)) {
            return fail(error, ERROR_USAGE,
                        "a response file holds one set of flags, and those of %s and %s differ; "
                        "name one with --file",
                        file_at(fragment, 0)->path, file_at(fragment, i)->path);
        }
        flags = own;
    }
    /* It has no comments, and a backslash escapes whatever follows. */
    for (; *flags != NULL; flags++) {
        for (const char *letter = *flags; *letter != '\0'; letter++) {
            g_string_append_printf(text, strchr(" \t\n\\\"'", *letter) != NULL ? "\\%c" : "%c",
                                   *letter);
        }
        g_string_append_c(text, '\n');
    }
    return true;
}
