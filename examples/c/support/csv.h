/* Reads CSV as people save it: UTF-8 or UTF-16, any line ends, commas, semicolons, tabs or bars, quotes, decimal
 * commas, blank rows, # comments, a title above the header, and columns in any order or letter case.
 * Anything else ends the program with the file, the line and the cause. */
#ifndef CSV_H
#define CSV_H

#include <stddef.h>

enum { CSV_MAX_COLUMNS = 256 };

typedef struct {
    const char *path;
    /* The line on which the current row starts, from 1. */
    long line;
    /* The rest is the reader's own. */
    char *text, *cursor;
    long cursor_line, header_line;
    char separator, decimal_mark;
    int column_count, cell_count;
    char *names[CSV_MAX_COLUMNS], *cells[CSV_MAX_COLUMNS];
} Csv;

/* Opens a file, whose header is the first row with a column named `key`. */
void csv_open(Csv *csv, const char *path, const char *key);
void csv_close(Csv *csv);

/* A column's index. `csv_find` gives -1 if there is none, and `csv_column` fails. */
int csv_find(const Csv *csv, const char *name);
int csv_column(const Csv *csv, const char *name);

/* Moves to the next row, or gives 0 at the end. */
int csv_next(Csv *csv);
/* A cell of the current row: its text without quotes or outer spaces, a finite number, or a whole number in a range. */
const char *csv_text(const Csv *csv, int column);
double csv_number(Csv *csv, int column);
double csv_whole(Csv *csv, int column, double min, double max);

/* Ends the program with a printf-style message about a line of the file. */
void csv_fail(const Csv *csv, long line, const char *format, ...);

#endif
