/*
 * The tour: a game that uses the parts of revision 2 which the wide and the narrow game do not. The server's side follows
 * from the tick and the client's from the frame, so the replay knows what each packet must say. Changing it makes its
 * recordings useless. story.h has what happens when.
 *
 * A rival plays too, whose packets are not recorded. Both clients have two players. A recording has these notes:
 *
 *   input TICK BEAT     The client made this tick's inputs from a frame of this beat.
 *   rival TICK BEAT     The same, for the inputs that the server took from the rival.
 *   shot FRAME A B C    The playback, predicted and dead-reckoned moments that were on the screen, in 1/256 of a tick.
 *   said LINE TICK      The client had predicted to this tick when it sent that line of its own.
 */
#ifndef TOUR_GAME_H
#define TOUR_GAME_H

#include "../support/recording.h"

enum { RIVAL = 70, LOCAL_PLAYERS = 2, LOADING_S = 45, MOMENT_STEPS = 256 };
enum { PAWN_TYPE, PROBE_TYPE, ROCKET_TYPE, CART_TYPE, COMET_TYPE, CHEST_TYPE, TOUR_TYPES };
/* The longest message that each end takes. */
enum { CLIENT_TAKES = 5000, SERVER_TAKES = 6000 };
/* The number of the message that is a Notice. */
enum { NOTICE_TYPE = 900 };
enum { MOST_ITEMS = 100 };

typedef struct {
    uint16_t kind;
    uint8_t count;
    char label[5];
} Item;

/* Each type has some of these fields. There is no padding, so two can be compared as bytes. */
typedef struct {
    uint64_t parent, target;
    float position[2], velocity[2], rotation;
    int32_t stamp;
    uint16_t health, ammo;
    char name[16];
    uint32_t item_count;
    Item items[MOST_ITEMS];
} Thing;

typedef struct {
    uint64_t target;
    /* Every field but the last two stays the same for the frames of one beat. */
    int32_t beat;
    float stick;
    uint16_t secret;
    int16_t turn;
    uint32_t fire;
} Controls;

typedef struct {
    uint64_t about;
    float amount;
    char text[12];
} Notice;

typedef struct {
    nr_manifest manifest;
    nr_server server;
    nr_client client;
} Tour;

extern const char tour_hello[10];

Tour tour_create(void);
void tour_destroy(const Tour *tour);

void record_tour(void);
/* Each of these runs its own tests. */
void replay_tour_to_client(void);
void replay_tour_to_server(void);
void check_tour_handshakes(void);

#endif
