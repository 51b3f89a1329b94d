#include "learn/features/gimple.h"

#include <math.h>
#include <string.h>

typedef struct {
    GPtrArray *functions;
    gimple_function_t *function;
    bool in_body;
    bool in_successors;
    const char *last_line;
    GRegex *declarator;
    GRegex *edge;
} reader_t;

static void statement_clear(void *data)
{
    gimple_statement_t *statement = data;
    g_free(statement->code);
    g_strfreev(statement->operands);
}

static void edge_clear(void *edge)
{
    g_strfreev(((gimple_edge_t *)edge)->flags);
}

static void block_clear(void *data)
{
    gimple_block_t *block = data;
    g_array_unref(block->statements);
    g_array_unref(block->successors);
}

static void function_free(void *data)
{
    gimple_function_t *function = data;
    g_free(function->name);
    g_hash_table_unref(function->types);
    g_array_unref(function->blocks);
    g_free(function);
}

GPtrArray *gimple_functions_new(void)
{
    return g_ptr_array_new_with_free_func(function_free);
}

static GArray *array_of(size_t size, GDestroyNotify clear)
{
    GArray *array = g_array_new(FALSE, FALSE, (guint)size);
    g_array_set_clear_func(array, clear);
    return array;
}

/* Splits at commas outside brackets and strings, up to the bracket that closes the list. */
static GStrv split_list(const char *text)
{
    g_autoptr(GStrvBuilder) parts = g_strv_builder_new();
    const char *start = text;
    int depth = 0;
    for (bool quoted = false; depth >= 0; text++) {
        if (quoted && *text != '\0') {
            quoted = *text != '"';
            text += text[0] == '\\' && text[1] != '\0';
            continue;
        }
        quoted = *text == '"';
        depth += *text != '\0' && strchr("([{<", *text) != NULL;
        depth -=
            *text != '\0' && strchr(")]}>", *text) != NULL && !(*text == '>' && text[-1] == '-');
        depth = *text == '\0' ? -1 : depth;
        if (depth < 0 || (depth == 0 && *text == ',')) {
            g_autofree char *part = g_strstrip(g_strndup(start, (size_t)(text - start)));
            if (*part != '\0') {
                g_strv_builder_add(parts, part);
            }
            start = text + 1;
        }
    }
    return g_strv_builder_end(parts);
}

static void declare(const reader_t *reader, const char *declaration)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (g_regex_match(reader->declarator, declaration, 0, &match)) {
        g_hash_table_insert(reader->function->types, g_match_info_fetch(match, 2),
                            g_match_info_expand_references(match, "\\1\\3", NULL));
    }
}

/* The line before the body is the function's prototype. */
static void declare_parameters(const reader_t *reader)
{
    g_autofree char *opening = g_strconcat(reader->function->name, " (", NULL);
    const char *list = strstr(reader->last_line, opening);
    g_auto(GStrv) parameters = split_list(list != NULL ? list + strlen(opening) : "");
    for (GStrv parameter = parameters; *parameter != NULL; parameter++) {
        declare(reader, *parameter);
    }
}

static void read_edge(const reader_t *reader, gimple_block_t *block, const char *line)
{
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(reader->edge, line, 0, &match)) {
        return;
    }
    g_autofree char *to = g_match_info_fetch(match, 1);
    g_autofree char *chance = g_match_info_fetch(match, 2);
    g_autofree char *flags = g_match_info_fetch(match, 3);
    gimple_edge_t edge = {
        .to = g_str_equal(to, "EXIT") ? GIMPLE_EXIT : (uint32_t)g_ascii_strtoull(to, NULL, 10),
        .per_mille =
            g_strcmp0(chance, "always") == 0
                ? 1000
                : (uint32_t)lround(10 * g_ascii_strtod(chance != NULL ? chance : "", NULL)),
        .flags = g_strsplit(flags != NULL ? flags : "", ",", -1)};
    g_array_append_val(block->successors, edge);
}

static void read_statement(gimple_block_t *block, const char *line)
{
    line += strspn(line, " #");
    const char *list = strstr(line, " <");
    if (!g_str_has_prefix(line, "gimple_") || list == NULL) {
        return;
    }
    gimple_statement_t statement = {g_strndup(line, (size_t)(list - line)), NULL};
    /* These make no code. */
    if (g_strv_contains((const char *[]){"gimple_label", "gimple_debug", "gimple_predict", NULL},
                        statement.code) ||
        strstr(list, "{CLOBBER") != NULL) {
        g_free(statement.code);
        return;
    }
    statement.operands = split_list(list + strlen(" <"));
    g_array_append_val(block->statements, statement);
}

static void read_body_line(reader_t *reader, const char *line)
{
    static const char heading[] = ";;   basic block ";
    static const char depth[] = "loop depth ";
    GArray *blocks = reader->function->blocks;
    if (g_str_has_prefix(line, heading) && strstr(line, depth) != NULL) {
        gimple_block_t block = {
            .number = (uint32_t)g_ascii_strtoull(line + strlen(heading), NULL, 10),
            .loop_depth = (uint32_t)g_ascii_strtoull(strstr(line, depth) + strlen(depth), NULL, 10),
            .statements = array_of(sizeof(gimple_statement_t), statement_clear),
            .successors = array_of(sizeof(gimple_edge_t), edge_clear)};
        g_array_append_val(blocks, block);
        reader->in_successors = false;
        return;
    }
    if (blocks->len == 0) {
        declare(reader, line);
        return;
    }
    gimple_block_t *block = &g_array_index(blocks, gimple_block_t, blocks->len - 1);
    reader->in_successors |= g_str_has_prefix(line, ";;    succ:");
    block->ends_in_goto |= g_str_has_prefix(line, "  goto <bb");
    if (reader->in_successors) {
        read_edge(reader, block, line);
    } else {
        read_statement(block, line);
    }
}

/* GCC may head one function several times running. */
static void begin_function(reader_t *reader, const char *heading)
{
    g_autofree char *name = g_utf8_make_valid(heading, (gssize)strcspn(heading, " "));
    if (reader->function == NULL || !g_str_equal(name, reader->function->name)) {
        reader->function = g_new(gimple_function_t, 1);
        *reader->function = (gimple_function_t){
            g_steal_pointer(&name), g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free),
            array_of(sizeof(gimple_block_t), block_clear)};
        g_ptr_array_add(reader->functions, reader->function);
    }
    reader->in_body = false;
}

static void read_line(reader_t *reader, const char *line)
{
    static const char heading[] = ";; Function ";
    if (g_str_has_prefix(line, heading)) {
        begin_function(reader, line + strlen(heading));
    } else if (reader->function != NULL && g_str_equal(line, "{")) {
        g_array_set_size(reader->function->blocks, 0); /* the last listing is the pass's result */
        declare_parameters(reader);
        reader->in_body = true;
    } else if (g_str_equal(line, "}")) {
        reader->in_body = false;
    } else if (reader->in_body) {
        read_body_line(reader, line);
    }
    reader->last_line = line;
}

void gimple_read(const char *dump, GPtrArray *functions)
{
    g_autoptr(GRegex) declarator =
        g_regex_new("^ *([^=]*?) ([\\w.$]+)((?:\\[[^]]*\\])*)(?: \\[value-expr.*| = .*|;)?$",
                    G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) edge = g_regex_new(
        "^;; +(?:succ: +)?(\\d+|EXIT)(?: \\[(always|never|[\\d.]+))?(?:.*\\(([A-Z_,]+)\\))?",
        G_REGEX_RAW, 0, NULL);
    reader_t reader = {
        .functions = functions, .last_line = "", .declarator = declarator, .edge = edge};
    g_autofree char *text = g_strdup(dump);
    for (char *rest = text; rest != NULL;) {
        read_line(&reader, strsep(&rest, "\n"));
    }
}
