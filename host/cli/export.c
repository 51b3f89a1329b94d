/* `export`: writes a database's results as CSV. */
#include "cli/commands.h"
#include "cli/workbench.h"
#include "store/exchange.h"

bool command_export(char **arguments, GError **error)
{
    static const char *const formats[] = {"csv", NULL};
    g_autoptr(options_t) options =
        options_new("", "Writes a database's results to standard output, one row a measurement.",
                    "Example:\n  beebs-tune export --db night.db >night.csv\n");
    const char *path = DEFAULT_STORE;
    const char *format = formats[0];
    options_text(options, "db", "FILE", &path, "The database (" DEFAULT_STORE ")");
    options_text(options, "format", "NAME", &format, "The format (csv)");
    if (!options_parse(options, arguments, error)) {
        return false;
    }
    if (!g_strv_contains(formats, format)) {
        return fail_unknown(error, "format", format, formats);
    }
    g_autoptr(store_t) store = store_open(path, STORE_EXISTING, error);
    return store != NULL && exchange_export(store, stdout, error);
}
