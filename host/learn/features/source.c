#include "learn/features/source.h"

#include <math.h>
#include <string.h>

#define NAME_CHARACTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* Places in the vector; learn/features/names.c says what each is. */
enum {
    CHARACTERS = 0,
    LINES = 1,
    BLANK_LINES = 7,
    FUNCTIONS = 8,
    STATEMENTS = 9,
    INTERNAL = 15,
    FIRST_KEYWORD = 16,
    COMMENTS = 30,
    COMMENT_CHARACTERS,
    LICENCE_CHARACTERS,
    DOXYGEN_COMMENTS,
    DOXYGEN_CHARACTERS,
    FUNCTION_COMMENTS,
    DIRECTIVES,
    INCLUDES,
    CONDITIONALS,
    FUNCTION_DIRECTIVES,
    FUNCTION_CONDITIONALS,
    STYLE,
    HALSTEAD = 42,
    CYCLOMATIC = 48,
    IDENTIFIERS = 54,
    DISTINCT_IDENTIFIERS = 60,
};

/* Each has a rule for the space before it and one for the space after. */
static const char spaced[] = ",;{}[])."; /* then keywords and binary operators */
enum {
    SPACED_KEYWORD = sizeof spaced - 1,
    SPACED_OPERATOR,
    SPACED_KINDS
};

typedef struct {
    const char *text;
    double *metrics;
    /* Samples, as double. */
    GArray *nestings;
    GArray *volumes;
    GArray *complexities;
    GArray *lengths;
    GArray *distinct_lengths;
    GHashTable *identifiers;
    double spaces[SPACED_KINDS][2][2]; /* by side, and by whether there is one */

    int braces;
    int parentheses;
    int unbraced; /* control statements that wait for their body */
    char last;    /* the end of the last token */
    bool in_function;
    GHashTable *vocabulary; /* of the function in hand, as are the next two */
    double tokens;
    double decisions;
} lexer_t;

static void sample(GArray *samples, double value)
{
    g_array_append_val(samples, value);
}

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Six values: the count, least, mean, median, greatest and standard deviation. */
static void summarise(GArray *samples, double *out)
{
    g_autoptr(GArray) owned = samples;
    guint count = samples->len;
    if (count == 0) {
        return;
    }
    g_array_sort(samples, ascending);
    const double *values = (const double *)samples->data;
    double sum = 0;
    double squares = 0;
    for (guint i = 0; i < count; i++) {
        sum += values[i];
        squares += values[i] * values[i];
    }
    out[0] = count;
    out[1] = values[0];
    out[2] = sum / count;
    out[3] = (values[(count - 1) / 2] + values[count / 2]) / 2;
    out[4] = values[count - 1];
    out[5] = sqrt(fmax(squares / count - out[2] * out[2], 0));
}

static bool is_one_of(const char *word, const char *words)
{
    g_autofree char *padded = g_strconcat(" ", word, " ", NULL);
    return strstr(words, padded) != NULL;
}

static const char *read_comment(lexer_t *lexer, const char *start)
{
    const char *close = start[1] == '*' ? strstr(start + 2, "*/") : NULL;
    const char *end = close != NULL ? close : strchrnul(start, start[1] == '*' ? '\0' : '\n');
    double characters = (double)(end - start - 2);
    bool is_doxygen = start[2] == '!' || (start[2] == start[1] && start + 2 != close);
    lexer->metrics[COMMENTS]++;
    lexer->metrics[COMMENT_CHARACTERS] += characters;
    if (g_strstr_len(start, end - start, "opyright") != NULL ||
        g_strstr_len(start, end - start, "icense") != NULL) {
        lexer->metrics[LICENCE_CHARACTERS] += characters;
    }
    lexer->metrics[DOXYGEN_COMMENTS] += is_doxygen;
    lexer->metrics[DOXYGEN_CHARACTERS] += is_doxygen ? characters : 0;
    lexer->metrics[FUNCTION_COMMENTS] += lexer->in_function;
    return close != NULL ? close + 2 : end;
}

static bool starts_comment(const char *at)
{
    return at[0] == '/' && (at[1] == '*' || at[1] == '/');
}

/* Its braces and keywords are not the program's, so it is passed over up to any comment. */
static const char *read_directive(lexer_t *lexer, const char *at)
{
    const char *name = at + 1 + strspn(at + 1, " \t");
    bool is_conditional = g_str_has_prefix(name, "if") || g_str_has_prefix(name, "elif");
    lexer->metrics[DIRECTIVES]++;
    lexer->metrics[INCLUDES] += g_str_has_prefix(name, "include");
    lexer->metrics[CONDITIONALS] += is_conditional;
    lexer->metrics[FUNCTION_DIRECTIVES] += lexer->in_function;
    lexer->metrics[FUNCTION_CONDITIONALS] += lexer->in_function && is_conditional;
    while (*at != '\0' && !starts_comment(at) && (*at != '\n' || at[-1] == '\\')) {
        at++;
    }
    return at;
}

static size_t token_length(const char *at)
{
    static const char *const operators[] = {"<<=", ">>=", "...", "->", "++",
                                            "--",  "<<",  ">>",  "&&", "||"};
    if (*at == '"' || *at == '\'') {
        size_t length = 1;
        while (at[length] != '\0' && at[length] != '\n' && at[length] != *at) {
            length += at[length] == '\\' && at[length + 1] != '\0' ? 2 : 1;
        }
        return length + (at[length] == *at);
    }
    if (strchr(NAME_CHARACTERS, *at) != NULL) {
        return strspn(at, g_ascii_isdigit(*at) ? NAME_CHARACTERS "." : NAME_CHARACTERS);
    }
    for (size_t i = 0; i < G_N_ELEMENTS(operators); i++) {
        if (strncmp(at, operators[i], strlen(operators[i])) == 0) {
            return strlen(operators[i]);
        }
    }
    return strchr("+-*/%&|^<>=!", *at) != NULL && at[1] == '=' ? 2 : 1;
}

static void note_spacing(lexer_t *lexer, size_t kind, const char *at, size_t length)
{
    const int sides[] = {at > lexer->text ? at[-1] : '\n', at[length]};
    for (size_t side = 0; side < 2; side++) {
        if (sides[side] != '\n' && sides[side] != '\0') {
            lexer->spaces[kind][side][sides[side] == ' ']++;
        }
    }
}

static void read_word(lexer_t *lexer, const char *word)
{
    static const char reserved[] =
        " auto break case char const continue default do double else enum extern float for goto if"
        " inline int long noalias register restrict return short signed sizeof static struct switch"
        " typedef union unsigned void volatile while ";
    if (!is_one_of(word, reserved)) {
        sample(lexer->lengths, (double)strlen(word));
        if (g_hash_table_add(lexer->identifiers, g_strdup(word))) {
            sample(lexer->distinct_lengths, (double)strlen(word));
        }
        return;
    }
    for (size_t i = FIRST_KEYWORD; i < COMMENTS; i++) {
        lexer->metrics[i] += g_str_equal(word, source_names[i].name);
    }
    lexer->metrics[INTERNAL] += g_str_equal(word, "static") && lexer->braces == 0;
    if (lexer->in_function && is_one_of(word, " if for while do switch ")) {
        sample(lexer->nestings, lexer->braces - 1 + lexer->unbraced);
        lexer->unbraced++;
    }
}

static void read_mark(lexer_t *lexer, char mark)
{
    lexer->parentheses = MAX(lexer->parentheses + (mark == '(') - (mark == ')'), 0);
    if (mark == ';' && lexer->in_function && lexer->parentheses == 0) {
        sample(lexer->nestings, lexer->braces - 1 + lexer->unbraced);
        lexer->unbraced = 0;
    } else if (mark == '{') {
        lexer->in_function |= lexer->braces++ == 0 && lexer->last == ')';
        lexer->unbraced = 0;
    } else if (mark == '}' && lexer->braces > 0 && --lexer->braces == 0 && lexer->in_function) {
        sample(lexer->volumes, lexer->tokens * log2(MAX(g_hash_table_size(lexer->vocabulary), 1)));
        sample(lexer->complexities, 1 + lexer->decisions);
        g_hash_table_remove_all(lexer->vocabulary);
        lexer->tokens = lexer->decisions = 0;
        lexer->in_function = false;
    }
}

static const char *read_token(lexer_t *lexer, const char *at)
{
    size_t length = token_length(at);
    g_autofree char *token = g_strndup(at, length);
    bool follows_value = lexer->last != '\0' && strchr(NAME_CHARACTERS ")]", lexer->last) != NULL;
    /* A bracket pair is one operator, counted where it opens. */
    if (lexer->in_function && !is_one_of(token, " ) ] } ")) {
        lexer->tokens++;
        g_hash_table_add(lexer->vocabulary, g_strdup(token));
        lexer->decisions += is_one_of(token, " if for while case default && || ? ");
    }
    if (length == 1 && strchr(spaced, *at) != NULL) {
        note_spacing(lexer, (size_t)(strchr(spaced, *at) - spaced), at, length);
    } else if (is_one_of(token, " if for while switch ")) {
        note_spacing(lexer, SPACED_KEYWORD, at, length);
    } else if (follows_value && strchr("+-/%&|^<>=!", *at) != NULL &&
               !is_one_of(token, " ++ -- -> ")) {
        note_spacing(lexer, SPACED_OPERATOR, at, length);
    }
    if (g_ascii_isalpha(*at) || *at == '_') {
        read_word(lexer, token);
    } else {
        read_mark(lexer, *at);
    }
    lexer->last = at[length - 1];
    return at + length;
}

static void describe_lines(const char *text, double *metrics)
{
    GArray *lengths = g_array_new(FALSE, FALSE, sizeof(double));
    metrics[CHARACTERS] = (double)strlen(text);
    while (*text != '\0') {
        size_t length = strcspn(text, "\n");
        sample(lengths, (double)length);
        metrics[BLANK_LINES] += strspn(text, " \t") == length;
        text += length + (text[length] == '\n');
    }
    summarise(lengths, metrics + LINES);
}

static double style_inconsistency(const lexer_t *lexer)
{
    double against = 0;
    double all = 0;
    for (size_t rule = 0; rule < 2 * SPACED_KINDS; rule++) {
        const double *counts = lexer->spaces[rule / 2][rule % 2];
        against += fmin(counts[0], counts[1]);
        all += counts[0] + counts[1];
    }
    return against / fmax(all, 1);
}

void source_describe(const char *text, features_t *features)
{
    double *metrics = memset(features->source, 0, sizeof features->source);
    g_autoptr(GHashTable) identifiers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) vocabulary = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    lexer_t lexer = {.text = text,
                     .metrics = metrics,
                     .nestings = g_array_new(FALSE, FALSE, sizeof(double)),
                     .volumes = g_array_new(FALSE, FALSE, sizeof(double)),
                     .complexities = g_array_new(FALSE, FALSE, sizeof(double)),
                     .lengths = g_array_new(FALSE, FALSE, sizeof(double)),
                     .distinct_lengths = g_array_new(FALSE, FALSE, sizeof(double)),
                     .identifiers = identifiers,
                     .vocabulary = vocabulary};
    for (const char *at = text; *(at += strspn(at, " \t\n\f\v")) != '\0';) {
        if (starts_comment(at)) {
            at = read_comment(&lexer, at);
        } else {
            at = *at == '#' ? read_directive(&lexer, at) : read_token(&lexer, at);
        }
    }
    describe_lines(text, metrics);
    metrics[FUNCTIONS] = lexer.volumes->len;
    metrics[STYLE] = style_inconsistency(&lexer);
    summarise(lexer.nestings, metrics + STATEMENTS);
    summarise(lexer.volumes, metrics + HALSTEAD);
    summarise(lexer.complexities, metrics + CYCLOMATIC);
    summarise(lexer.lengths, metrics + IDENTIFIERS);
    summarise(lexer.distinct_lengths, metrics + DISTINCT_IDENTIFIERS);
    features->has_source = true;
}
