/* A line of statistics: a label such as [ramify], and then key=number fields. */
#ifndef RAMIFY_TOOLS_LOG_FIELDS_H
#define RAMIFY_TOOLS_LOG_FIELDS_H

#include <stdbool.h>
#include <stdint.h>

/* What follows the label, or NULL if the line has none. Launchers may put text in front of it. */
const char *fields_after(const char *line, const char *label);

/* Writes the values of these keys, which end with NULL, and skips other fields. Fails if one of
 * them is missing or comes twice, or if any word is no field. */
bool fields_read(const char *text, const char *const keys[], uint64_t values[]);

#endif
