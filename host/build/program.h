/* Programs: their sources and fixed options, and how the command line names them. */
#ifndef BUILD_PROGRAM_H
#define BUILD_PROGRAM_H

#include "base/error.h"

typedef struct {
    char *name;    /* UTF-8 */
    char *folder;  /* absolute */
    GStrv sources; /* absolute paths of .c, .S and .s files */
    GStrv options; /* given to every build after the configuration, so that they win */
} program_t;

void program_free(program_t *program);

/* The programs, as program_t, that the arguments name; the bundled ones if there are none. An
 * argument is a bundled name, a .c file, a folder of sources, a folder of such programs, or a
 * suite laid out as BEEBS and Embench are. Fails with ERROR_USAGE. */
GPtrArray *programs_find(const char *const *arguments, GError **error);

#endif
