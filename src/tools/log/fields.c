#include "tools/log/fields.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

const char *fields_after(const char *line, const char *label)
{
    const char *start = strstr(line, label);

    return start != NULL ? start + strlen(label) : NULL;
}

/* Returns what follows the field, or NULL. */
static const char *read_field(const char *text, size_t *key_length, uint64_t *value)
{
    size_t length = strspn(text, "abcdefghijklmnopqrstuvwxyz_");
    char *end;

    if (length == 0 || text[length] != '=' || !isdigit((unsigned char)text[length + 1]))
        return NULL;
    errno = 0;
    *value = strtoull(text + length + 1, &end, 10);
    *key_length = length;
    return errno == 0 && (*end == ' ' || *end == '\0') ? end : NULL;
}

bool fields_read(const char *text, const char *const keys[], uint64_t values[])
{
    unsigned missing = 0;

    for (int i = 0; keys[i] != NULL; i++)
        missing |= 1u << i;
    while (*(text += strspn(text, " ")) != '\0') {
        const char *key = text;
        size_t length;
        uint64_t value;

        if ((text = read_field(key, &length, &value)) == NULL)
            return false;
        for (int i = 0; keys[i] != NULL; i++) {
            if (strncmp(keys[i], key, length) != 0 || keys[i][length] != '\0')
                continue;
            if (!(missing & 1u << i))
                return false;
            missing &= ~(1u << i);
            values[i] = value;
        }
    }
    return missing == 0;
}
