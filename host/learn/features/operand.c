#include "learn/features/operand.h"

#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_$"

/* The length of a name without its "_35" or "_21(D)"; the whole length if it has none. */
static size_t unversioned_length(const char *name)
{
    const char *mark = strrchr(name, '_');
    size_t digits = mark != NULL ? strspn(mark + 1, G_CSET_DIGITS) : 0;
    return digits > 0 && (mark[1 + digits] == '\0' || mark[1 + digits] == '(')
               ? (size_t)(mark - name)
               : strlen(name);
}

/* A name may have GCC's ".0" or ".0_6" inside it, and "(D)" after. */
static size_t name_length(const char *text)
{
    size_t length = strspn(text, NAME_CHARACTERS);
    while (text[length] == '.' && g_ascii_isdigit(text[length + 1])) {
        length += 1 + strspn(text + length + 1, NAME_CHARACTERS);
    }
    return length + (g_str_has_prefix(text + length, "(D)") ? strlen("(D)") : 0);
}

const char *operand_code(const char *text)
{
    const char *digits = text + (text[0] == '-');
    if (g_ascii_isdigit(*digits) || g_str_equal(digits, "Inf") || g_str_equal(digits, "Nan")) {
        return strpbrk(digits, ".IN") != NULL ? "real_cst" : "integer_cst";
    }
    if (text[0] == '&' || text[0] == '"') {
        return "addr_expr";
    }
    if (text[0] == '{') {
        return "constructor";
    }
    if (text[name_length(text)] == '\0') {
        return unversioned_length(text) < strlen(text) ? "ssa_name" : "var_decl";
    }
    if (g_str_has_suffix(text, "]")) {
        bool is_only_mem = g_str_has_prefix(text, "MEM") && strstr(text, "][") == NULL &&
                           strstr(text, "].") == NULL;
        return is_only_mem ? "mem_ref" : "array_ref";
    }
    if (g_str_has_suffix(text, ">")) {
        return "bit_field_ref";
    }
    return text[0] == '*' ? "mem_ref" : "component_ref";
}

static bool mentions(const char *declaration, const char *const *words)
{
    for (; *words != NULL; words++) {
        if (strstr(declaration, *words) != NULL) {
            return true;
        }
    }
    return false;
}

static value_type_t declared_type(const char *declaration)
{
    static const struct {
        const char *words[5];
        value_type_t type;
    } kinds[] = {
        {{"*"}, {"pointer_type", 0}},
        {{"struct ", "union "}, {"record_type", 0}},
        {{"float", "double"}, {"real_type", 0}},
        {{"_Bool"}, {"boolean_type", 0}},
        {{"long long", "64_t", "intmax_t"}, {"integer_type", 64}},
        {{"short", "int16_t", "least16_t"}, {"integer_type", 16}},
        {{"char", "int8_t", "least8_t"}, {"integer_type", 8}},
    };
    if (g_str_has_suffix(declaration, "]") && strchr(declaration, '*') == NULL) {
        return (value_type_t){"array_type", 0};
    }
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        if (mentions(declaration, kinds[i].words)) {
            return kinds[i].type;
        }
    }
    return (value_type_t){"integer_type", 32};
}

char *operand_variable(const gimple_function_t *function, const char *name)
{
    g_autofree char *stem = g_strndup(name, unversioned_length(name));
    return !g_hash_table_contains(function->types, name) &&
                   g_hash_table_contains(function->types, stem)
               ? g_steal_pointer(&stem)
               : g_strndup(name, strcspn(name, "("));
}

value_type_t operand_type(const gimple_function_t *function, const char *text)
{
    const char *code = operand_code(text);
    if (g_str_equal(code, "addr_expr") ||
        (g_str_equal(code, "integer_cst") && g_str_has_suffix(text, "B"))) {
        return (value_type_t){"pointer_type", 0};
    }
    if (g_str_equal(code, "real_cst")) {
        return (value_type_t){"real_type", 0};
    }
    if (text[name_length(text)] != '\0') {
        return (value_type_t){0};
    }
    g_autofree char *variable = operand_variable(function, text);
    const char *declaration = g_hash_table_lookup(function->types, variable);
    return declaration != NULL ? declared_type(declaration) : (value_type_t){0};
}

bool type_is(value_type_t type, const char *code)
{
    return g_strcmp0(type.code, code) == 0;
}

static const char *past_bracket(const char *text, char opening, char closing)
{
    int depth = 0;
    do {
        depth += (*text == opening) - (*text == closing);
        text++;
    } while (depth > 0 && *text != '\0');
    return text;
}

GStrv operand_names(const char *text)
{
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    for (const char *at = text; *at != '\0' && *at != '"';) {
        size_t length = strspn(at, NAME_CHARACTERS) > 0 ? name_length(at) : 0;
        if (at[0] == '(' && at[1] != '*') { /* a cast */
            at = past_bracket(at, '(', ')');
        } else if (g_str_has_prefix(at, " <") && g_str_has_prefix(text + (text[0] == '&'), "MEM")) {
            at = past_bracket(at + 1, '<', '>');
        } else if (length == 0) {
            at++;
        } else {
            g_autofree char *name = g_strndup(at, length);
            bool is_member = at > text && (at[-1] == '.' || at[-1] == '>');
            bool is_operator = g_str_equal(name, "MEM") || g_str_has_suffix(name, "_EXPR") ||
                               g_str_equal(name, "BIT_FIELD_REF") || (at > text && at[-1] == '{');
            if (!is_member && !is_operator && !g_ascii_isdigit(*at) &&
                !g_str_equal(operand_code(name), "real_cst")) {
                g_strv_builder_add(names, name);
            }
            at += length;
        }
    }
    return g_strv_builder_end(names);
}

bool operand_is_local(const gimple_function_t *function, const char *name)
{
    g_autofree char *variable = operand_variable(function, name);
    const char *declaration = g_hash_table_lookup(function->types, variable);
    return declaration != NULL ? !g_str_has_prefix(declaration, "static ") &&
                                     !g_str_has_prefix(declaration, "extern ")
                               : name[0] == '_' && g_ascii_isdigit(name[1]);
}
