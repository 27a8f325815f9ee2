/* An input sender and an input queue, joined by two simulated links and stepped a frame at a time. */
#ifndef INPUT_RIG_H
#define INPUT_RIG_H

#include "check.h"

typedef struct {
    float stick;
    uint8_t held, fire;
    uint16_t serial;
} Controls;

typedef struct {
    nr_schema schema;
    nr_input_sender sender;
    nr_input_queue queue;
    nr_packet packet;
    nr_link up, down;
    double tick_rate;
    /* The true time, and how each side's clock reads it. */
    double now, client_origin, client_speed, server_origin;
    int64_t server_tick;
    /* Switches for faults. */
    int client_runs, server_runs, is_connected;
    /* A jump by a whole wrap of the wire's tick makes inputs in flight look like those of later ticks. */
    int ticks_may_alias;
    /* The last sample's ticks, and counts since the last `rig_run`. */
    nr_input_ticks made;
    int taken, filled, most_ticks_in_a_frame;
    int64_t last_taken;
} InputRig;

nr_schema controls_schema(void);
nr_input_queue_config queue_config(uint32_t missing, double tick_rate);
nr_input_sender_config sender_config(double tick_rate);

/* The queue is started at `server_tick`, and the sender is not. The links take `delay_s` each way. */
InputRig rig_create(nr_input_queue_config config, int64_t server_tick, double delay_s);
void rig_destroy(InputRig *rig);
void rig_set_links(InputRig *rig, double delay_s, double jitter_s, double loss);

/* By hand, with no link: makes the tick's input, passes on what is unacknowledged, or passes a report back. */
void rig_make(InputRig *rig, int64_t tick, Controls controls, double view);
int32_t rig_deliver(InputRig *rig);
nr_input_report rig_report(InputRig *rig);
/* Takes an input that must be there, at the tick's own time. */
Controls rig_take(InputRig *rig, int64_t tick, nr_input_info *info);

/* Runs both sides over the links, a frame a tick. It checks that the client's clock never runs backward, and that
 * the server takes just what the client predicted with, in order. */
void rig_run(InputRig *rig, double seconds);

nr_input_queue_stats rig_queue_stats(const InputRig *rig);
nr_input_sender_stats rig_sender_stats(const InputRig *rig);

#endif
