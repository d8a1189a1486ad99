/* The subcommands of gpublas. Each takes the arguments after its name, and returns an
 * exit status. */
#ifndef GPUBLAS_CLI_COMMANDS_H
#define GPUBLAS_CLI_COMMANDS_H

#include "base/common.h"

#include <jansson.h>

enum { EXIT_USAGE = 2 };

int command_run(int count, char **arguments);
int command_info(int count, char **arguments);
int command_config(int count, char **arguments);
int command_explain(int count, char **arguments);
int command_check(int count, char **arguments);
int command_tune(int count, char **arguments);
int command_report(int count, char **arguments);

/* Not for users: prints why no device is usable, if so, for no_device_probe. */
int command_probe(void);

/* Whether getopt found no real value for `option`: an empty one, or the next option. */
bool lacks_value(const char *option, const char *value);

/* Prints the lines of gpublas config whose values are not the defaults. */
void print_changed_settings(void);

/* Overrules the settings, which must not have been read yet, so that they offer only this plugin,
 * or only this device if it is an id. */
void narrow_settings_to(const char *wanted);

/* Prints the help of the subcommand, if one was named, and returns success. */
int print_help(void);

/* Both print the message to standard error, and return the exit status that goes with it. */
int usage_error(const char *format, ...) PRINTF_LIKE(1, 2);
int command_error(const char *format, ...) PRINTF_LIKE(1, 2);

/* A JSON string from text in any encoding. */
json_t *json_text(const char *text);

/* Prints the document to standard output, and releases it. */
void json_print(json_t *document);

#endif
