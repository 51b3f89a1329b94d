/* The commands, one file each. `arguments` is the command's name and what follows it. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "base/error.h"

/* False means a non-zero exit status: the error's, or 1 if there is no error because the results
 * already say what went wrong. */
typedef bool command_t(char **arguments, GError **error);

command_t command_tune;
command_t command_measure;
command_t command_flags;
command_t command_boards;
command_t command_doctor;

/* Offered only once a file defines them. */
command_t command_predict __attribute__((weak));
command_t command_sweep __attribute__((weak));
command_t command_merge __attribute__((weak));
command_t command_export __attribute__((weak));
command_t command_import __attribute__((weak));
command_t command_train __attribute__((weak));
command_t command_evaluate __attribute__((weak));
command_t command_rules __attribute__((weak));
command_t command_features __attribute__((weak));
command_t command_run_image __attribute__((weak));
command_t command_probes __attribute__((weak));

#endif
