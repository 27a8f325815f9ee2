#include "csv.h"

#include "must.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TITLE_ROWS = 50 };

void csv_fail(const Csv *csv, long line, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    die("%s:%ld: %s", csv->path, line, cause);
}

static unsigned char *read_file(const char *path, size_t *length) {
    FILE *file = fopen(path, "rb");
    if (!file) die("%s: %s", path, strerror(errno));
    unsigned char *bytes = NULL;
    size_t capacity = 1 << 15;
    *length = 0;
    do {
        capacity *= 2;
        bytes = must_resize(bytes, capacity + 1, 1);
        *length += fread(bytes + *length, 1, capacity - *length, file);
    } while (*length == capacity);
    if (ferror(file)) die("%s: %s", path, strerror(errno));
    fclose(file);
    bytes[*length] = 0;
    return bytes;
}

/* Decodes one character. Names and numbers are ASCII, so a rare UTF-16 character need not come out right. */
static unsigned next_character(const unsigned char **at, const unsigned char *end, int utf16, int big_endian) {
    const unsigned char *p = *at;
    if (utf16) {
        *at += 2;
        return p[big_endian] | (unsigned)p[!big_endian] << 8;
    }
    if (end - p >= 3 && (p[0] & 0xf0) == 0xe0 && (p[1] & 0xc0) == 0x80 && (p[2] & 0xc0) == 0x80) {
        *at += 3;
        return (p[0] & 0x0fu) << 12 | (p[1] & 0x3fu) << 6 | (p[2] & 0x3fu);
    }
    *at += p[0] == 0xc2 && p[1] == 0xa0 ? 2 : 1;
    return (*at)[-1];
}

/* The file as plain ASCII with \n line ends. */
static char *read_text(const Csv *csv) {
    size_t length;
    unsigned char *bytes = read_file(csv->path, &length), *out = bytes;
    int big_endian = length >= 2 && ((bytes[0] == 0xfe && bytes[1] == 0xff) || (!bytes[0] && bytes[1]));
    int utf16 = big_endian || (length >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] && !bytes[1])));
    const unsigned char *at = bytes, *end = bytes + length - (utf16 ? length % 2 : 0);
    long line = 1;
    for (unsigned previous = 0, c; at < end; previous = c) {
        c = next_character(&at, end, utf16, big_endian);
        if (c == 0) csv_fail(csv, line, "this is not a text file; save it as CSV");
        if (c == 0xfeff || c == 0x200b || c == 0x1a || (c == '\n' && previous == '\r')) continue;
        *out = c == '\r'                  ? '\n'
               : c == 0xa0 || c == 0x202f ? ' '
               : c == 0x2212              ? '-'
               : c < 0x80                 ? (unsigned char)c
                                          : '?';
        line += *out++ == '\n';
    }
    *out = 0;
    return (char *)bytes;
}

static int is_space(const Csv *csv, char c) { return (c == ' ' || c == '\t') && c != csv->separator; }

/* Cuts the next cell out of the text, in place. `last` says whether it ended its row. */
static char *cut_cell(Csv *csv, int *last) {
    char *at = csv->cursor;
    while (is_space(csv, *at)) at++;
    char *cell = at, *out = at;
    if (*at == '"') {
        for (at++; *at != '"' || *++at == '"'; *out++ = *at++) {
            if (!*at) csv_fail(csv, csv->line, "a quote is opened and never closed");
            csv->cursor_line += *at == '\n';
        }
    }
    while (*at && *at != '\n' && *at != csv->separator) *out++ = *at++;
    *last = *at != csv->separator;
    csv->cursor_line += *at == '\n';
    csv->cursor = *at ? at + 1 : at;
    while (out > cell && isspace((unsigned char)out[-1])) out--;
    *out = 0;
    while (isspace((unsigned char)*cell)) cell++;
    return cell;
}

static void skip_line(Csv *csv) {
    csv->cursor += strcspn(csv->cursor, "\n");
    csv->cursor += *csv->cursor != 0;
    csv->cursor_line++;
}

/* Cuts a row into cells, and gives their number without the empty ones at its end. */
static int cut_row(Csv *csv) {
    int filled = 0;
    csv->line = csv->cursor_line;
    csv->cell_count = 0;
    for (int last = 0; !last;) {
        char *cell = cut_cell(csv, &last);
        if (csv->cell_count < CSV_MAX_COLUMNS) {
            csv->cells[csv->cell_count++] = cell;
        } else if (*cell) {
            csv_fail(csv, csv->line, "the row has more than %d cells", CSV_MAX_COLUMNS);
        }
        if (*cell) filled = csv->cell_count;
    }
    return filled;
}

/* Compares without case, and takes a space or a hyphen for an underscore. */
static int starts_with_name(const char *text, const char *name) {
    for (; *name; text++, name++) {
        if ((*text == ' ' || *text == '-' ? '_' : tolower((unsigned char)*text)) != tolower((unsigned char)*name)) {
            return 0;
        }
    }
    return 1;
}

static int same_name(const char *text, const char *name) { return starts_with_name(text, name) && !text[strlen(name)]; }

/* If the line at the cursor has a cell named `key`, gives the separator beside that cell. */
static char header_separator(const Csv *csv, const char *key) {
    static const char separators[] = ",;\t|";
    const char *line = csv->cursor, *end = line + strcspn(line, "\n");
    for (const char *at = line; at < end; at++) {
        if (!starts_with_name(at, key)) continue;
        const char *before = at, *after = at + strlen(key);
        while (before > line && strchr(" \"", before[-1])) before--;
        after += strspn(after, " \"");
        int opens = before == line || strchr(separators, before[-1]),
            closes = after == end || strchr(separators, *after);
        if (opens && closes && (after < end || before > line)) return after < end ? *after : before[-1];
    }
    return 0;
}

void csv_open(Csv *csv, const char *path, const char *key) {
    *csv = (Csv){.path = path, .cursor_line = 1};
    csv->text = csv->cursor = read_text(csv);
    if (!csv->text[strspn(csv->text, " \t\n")]) csv_fail(csv, 1, "the file is empty");
    while (!(csv->separator = header_separator(csv, key))) {
        if (!*csv->cursor || csv->cursor_line > MAX_TITLE_ROWS) {
            csv_fail(csv, 1, "no header names a column '%s' (set apart by commas, semicolons or tabs)", key);
        }
        skip_line(csv);
    }
    csv->column_count = cut_row(csv);
    csv->header_line = csv->line;
    memcpy(csv->names, csv->cells, sizeof csv->names);
}

void csv_close(Csv *csv) { free(csv->text); }

int csv_find(const Csv *csv, const char *name) {
    int found = -1;
    for (int column = 0; column < csv->column_count; column++) {
        if (!same_name(csv->names[column], name)) continue;
        if (found >= 0) csv_fail(csv, csv->header_line, "two columns are named '%s'", name);
        found = column;
    }
    return found;
}

int csv_column(const Csv *csv, const char *name) {
    int column = csv_find(csv, name);
    if (column < 0) csv_fail(csv, csv->header_line, "the header has no column '%s'", name);
    return column;
}

/* Files that were joined end to end have their header again. */
static int repeats_header(const Csv *csv, int filled) {
    int same = filled == csv->column_count;
    for (int column = 0; same && column < filled; column++) same = !strcmp(csv->cells[column], csv->names[column]);
    return same;
}

int csv_next(Csv *csv) {
    while (*csv->cursor) {
        if (*csv->cursor == '#') {
            skip_line(csv);
            continue;
        }
        int filled = cut_row(csv);
        if (filled > csv->column_count) {
            csv_fail(csv, csv->line, "the row has %d cells, and the header has %d", filled, csv->column_count);
        }
        if (filled > 0 && !repeats_header(csv, filled)) return 1;
    }
    return 0;
}

const char *csv_text(const Csv *csv, int column) { return column < csv->cell_count ? csv->cells[column] : ""; }

double csv_number(Csv *csv, int column) {
    const char *text = csv_text(csv, column), *name = csv->names[column];
    if (!*text) csv_fail(csv, csv->line, "'%s' is empty, and needs a number", name);
    char digits[64], *end;
    snprintf(digits, sizeof digits, "%s", text);
    char *mark = strpbrk(digits, ".,");
    char decimal_mark = mark ? *mark : csv->decimal_mark;
    if (mark) *mark = '.';
    double value = strtod(digits, &end);
    if (*end || text[strspn(text, "0123456789+-.,eE")] || strlen(text) >= sizeof digits || !isfinite(value)) {
        csv_fail(csv, csv->line, "'%s' is \"%.40s\", which is not a plain number", name, text);
    }
    /* With both marks in one file, one of them may be grouping thousands. */
    if (csv->decimal_mark && decimal_mark != csv->decimal_mark) {
        csv_fail(csv, csv->line, "'%s' is \"%s\", but earlier numbers have '%c' as their decimal mark; use one mark, "
                 "and no thousands separators", name, text, csv->decimal_mark);
    }
    csv->decimal_mark = decimal_mark;
    return value;
}

double csv_whole(Csv *csv, int column, double min, double max) {
    double value = csv_number(csv, column);
    if (value != floor(value) || value < min || value > max) {
        csv_fail(csv, csv->line, "'%s' is %s; it must be a whole number from %.0f to %.0f", csv->names[column],
                 csv_text(csv, column), min, max);
    }
    return value;
}
