#include "recording.h"

typedef struct {
    char word[8];
    int numbers[NOTE_NUMBERS];
} Note;

static const char *const directions[] = {[FROM_CLIENT] = "up", [FROM_SERVER] = "down"};

Recording recording;
static FILE *out;
static Note notes[2000];
static size_t note_count;

double frame_time(int frame) { return 100 + frame / 60.0; }

static int note_if_named(const char *name, const char *word) {
    if (!strstr(name, word)) return 0;
    recording_note(word, (const int[]){1}, 1);
    return 1;
}

void recording_create(const char *path, const char *name) {
    out = fopen(path, "wb");
    CHECK(out != NULL);
    recording.is_being_written = 1;
    recording.revision = 2;
    recording.is_narrow = note_if_named(name, "narrow");
    recording.is_tour = note_if_named(name, "tour");
    recording.is_compact = note_if_named(name, "compact");
    recording.is_waiting = note_if_named(name, "waiting");
    CHECK_EQ((strstr(name, "wide") != NULL) + recording.is_narrow + recording.is_tour, 1);
}

void recording_write(int sender, const Datagram *datagram) {
    fprintf(out, "%s %d ", directions[sender], datagram->frame);
    for (size_t i = 0; i < datagram->length; i++) fprintf(out, "%02x", datagram->bytes[i]);
    fputc('\n', out);
}

void recording_note(const char *word, const int *numbers, size_t count) {
    fputs(word, out);
    for (size_t i = 0; i < count; i++) fprintf(out, " %d", numbers[i]);
    fputc('\n', out);
}

void recording_close(void) { CHECK(!ferror(out) && fclose(out) == 0); }

static void read_datagram(int sender, const char *text) {
    char hex[2 * MOST_BYTES + 1];
    CHECK(recording.counts[sender] < MOST_DATAGRAMS);
    Datagram *datagram = &recording.datagrams[sender][recording.counts[sender]++];
    CHECK(sscanf(text, "%d %768s", &datagram->frame, hex) == 2);
    for (const char *pair = hex; pair[0] && pair[1]; pair += 2) {
        datagram->bytes[datagram->length++] = (uint8_t)strtoul((const char[]){pair[0], pair[1], 0}, NULL, 16);
    }
}

static void read_line(char *line) {
    Note note;
    CHECK(sscanf(line, "%7s", note.word) == 1);
    char *rest = line + strlen(note.word);
    for (int sender = FROM_CLIENT; sender <= FROM_SERVER; sender++) {
        if (strcmp(note.word, directions[sender]) != 0) continue;
        read_datagram(sender, rest);
        return;
    }
    for (int i = 0; i < NOTE_NUMBERS; i++) note.numbers[i] = (int)strtol(rest, &rest, 10);
    CHECK(note_count < COUNT(notes));
    notes[note_count++] = note;
}

void recording_read(const char *path) {
    FILE *file = fopen(path, "rb");
    char line[2 * MOST_BYTES + 32];
    CHECK(file != NULL);
    while (fgets(line, sizeof line, file)) read_line(line);
    CHECK(feof(file) && fclose(file) == 0);
    /* Release 1.0.0 has zeros where a hello names its revision. */
    uint32_t offered = get_bits(recording.datagrams[FROM_CLIENT], REVISION_BIT, 8);
    recording.revision = offered ? offered : 1;
    recording.is_narrow = find_note("narrow", 1) != NULL;
    recording.is_tour = find_note("tour", 1) != NULL;
    recording.is_compact = find_note("compact", 1) != NULL;
    recording.is_waiting = find_note("waiting", 1) != NULL;
}

const int *find_note(const char *word, int64_t key) {
    for (const Note *note = notes; note < notes + note_count; note++) {
        if (note->numbers[0] == key && strcmp(note->word, word) == 0) return note->numbers + 1;
    }
    return NULL;
}

uint32_t recorded_session(void) { return get_bits(recording.datagrams[FROM_SERVER], SESSION_BIT, SESSION_BITS); }
