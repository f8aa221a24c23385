/* A job's log as people save it, line by line. */
#ifndef RAMIFY_TOOLS_LOG_LINES_H
#define RAMIFY_TOOLS_LOG_LINES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum {
    LINE_CAPACITY = 4096
};

/* Starts as zero, but for the file. */
struct lines {
    FILE *file;
    size_t number; /* of the line in hand, from 1 */
    bool is_ended; /* by a line break */

    /* Without colours and trailing spaces, and with spaces for other control characters. Of a line
     * that is too long, only the end. */
    char text[LINE_CAPACITY];

    size_t bytes, binary_bytes; /* read so far, and those of them that no text has */
    unsigned char signature[2]; /* the file's first */
};

/* Fails at the end of the file, and on an error, which ferror() shows. */
bool lines_next(struct lines *lines);

/* What the file is, if what has been read does not look like plain text. Otherwise NULL. */
const char *lines_why_not_text(const struct lines *lines);

#endif
