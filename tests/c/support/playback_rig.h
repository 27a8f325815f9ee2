/* One entity that moves along x, sent over a simulated link to an interpolator, and stepped a frame at a time. */
#ifndef PLAYBACK_RIG_H
#define PLAYBACK_RIG_H

#include "refused.h"

enum { MOVER_ID = 7 };

typedef struct {
    nr_interpolator interpolator;
    nr_link link;
    double tick_rate, frame_rate, speed;
    int ticks_per_snapshot;
    /* What each side adds to the true time: seconds for the receiver, and ticks for the sender. */
    double local_origin;
    int64_t tick_origin;
    /* The sender's clock runs this many times as fast as the receiver's. */
    double sender_speed;
    /* The entity is in one snapshot in this many. */
    int snapshots_per_sample;
    int64_t frame, next_tick;
    /* The latest frame: the true time, what was drawn, and the sender's moment that it stands for. */
    double now, x, moment;
    /* Over the latest `playback_run`: the least and most that x moved in a frame, and the mean lag. */
    double least_move, most_move, lag_s;
} PlaybackRig;

nr_interpolator_config playback_config(void);
/* An interpolator whose state is one double. A null `config` means the defaults. */
nr_interpolator line_interpolator(const nr_interpolator_config *config);
nr_interpolator_stats interpolator_stats(nr_interpolator interpolator);

/* 60 frames a second and 5 units a second, over a steady link of 20 ms. */
PlaybackRig playback_create(nr_interpolator_config config);
void playback_destroy(PlaybackRig *rig);
void playback_set_link(PlaybackRig *rig, double delay_s, double jitter_s, double loss);
void playback_run(PlaybackRig *rig, double seconds);

#endif
