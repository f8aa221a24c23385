#include "tools/log/lines.h"

#include <string.h>

enum {
    ESCAPE = 0x1b,
    BINARY_SHARE = 50, /* one byte in so many */
};

static int next_byte(struct lines *lines)
{
    int byte = getc_unlocked(lines->file);

    if (byte == EOF)
        return EOF;
    if (lines->bytes < sizeof(lines->signature))
        lines->signature[lines->bytes] = (unsigned char)byte;
    lines->bytes++;
    lines->binary_bytes += byte < '\a' || (byte > '\r' && byte < ' ' && byte != ESCAPE);
    return byte;
}

/* As ECMA-48 has them, such as ESC [ 1 ; 31 m and ESC ( B. Returns the first byte after it. */
static int skip_escape_sequence(struct lines *lines)
{
    int byte = next_byte(lines), last_middle = '/';

    if (byte == '[') {
        last_middle = '?';
        byte = next_byte(lines);
    }
    while (byte >= ' ' && byte <= last_middle)
        byte = next_byte(lines);
    return byte > last_middle && byte <= '~' ? next_byte(lines) : byte;
}

bool lines_next(struct lines *lines)
{
    size_t length = 0, bytes_before = lines->bytes;
    int byte = next_byte(lines);

    while (byte != EOF && byte != '\n') {
        if (byte == ESCAPE) {
            byte = skip_escape_sequence(lines);
            continue;
        }
        if (length == LINE_CAPACITY - 1) {
            memmove(lines->text, lines->text + length - length / 2, length / 2);
            length /= 2;
        }
        lines->text[length++] = (char)(byte < ' ' ? ' ' : byte);
        byte = next_byte(lines);
    }
    while (length > 0 && lines->text[length - 1] == ' ')
        length--;
    lines->text[length] = '\0';
    lines->is_ended = byte == '\n';
    lines->number++;
    return lines->bytes > bytes_before;
}

static bool starts_with(const struct lines *lines, const char *signature)
{
    return memcmp(lines->signature, signature, sizeof(lines->signature)) == 0;
}

const char *lines_why_not_text(const struct lines *lines)
{
    if (starts_with(lines, "\x1f\x8b"))
        return "is not text, but compressed by gzip: pass it through zcat";
    if (starts_with(lines, "\xff\xfe") || starts_with(lines, "\xfe\xff"))
        return "is not plain text, but UTF-16: pass it through 'iconv -f UTF-16 -t UTF-8'";
    return lines->binary_bytes > lines->bytes / BINARY_SHARE ? "is not text" : NULL;
}
