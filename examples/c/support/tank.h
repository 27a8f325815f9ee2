/* The tank of XNA's Network Prediction sample: its state, its controls, and one 60 Hz tick of its motion. */
#ifndef TANK_H
#define TANK_H

#include <math.h>
#include <netreckon.h>

#define TANK_PI 3.14159265f
enum { TANK_TICK_RATE = 60, TANK_FIELD_WIDTH = 1067, TANK_FIELD_HEIGHT = 600 };

/* In pixels, pixels a tick and radians. */
typedef struct {
    float position[2], velocity[2], heading, turret;
} Tank;

/* Two thumbsticks, with y upward. */
typedef struct {
    float drive[2], aim[2];
} Sticks;

extern const Tank TANK_START;

/* Exact floats, in the order of the original's packet. */
nr_schema tank_schema(void);
/* `tank_advance` as an nr_step_fn. */
int32_t tank_step(void *state, const void *input, const nr_step_info *info, void *user);

static inline float tank_short_way(float angle) {
    while (angle > TANK_PI) angle -= 2 * TANK_PI;
    while (angle < -TANK_PI) angle += 2 * TANK_PI;
    return angle;
}

static inline float tank_turn(float angle, const float stick[2], float share) {
    if (stick[0] == 0 && stick[1] == 0) return angle;
    return angle + tank_short_way(atan2f(-stick[1], stick[0]) - angle) * share;
}

static inline void tank_advance(Tank *tank, const Sticks *sticks) {
    const float field[2] = {TANK_FIELD_WIDTH, TANK_FIELD_HEIGHT};
    tank->heading = tank_turn(tank->heading, sticks->drive, 0.01f);
    tank->turret = tank_turn(tank->turret, sticks->aim, 0.03f);
    const float forward[2] = {cosf(tank->heading), sinf(tank->heading)};
    const float push = forward[0] * sticks->drive[0] - forward[1] * sticks->drive[1];
    for (int i = 0; i < 2; i++) {
        if (push > 0) tank->velocity[i] += forward[i] * push * push * 0.3f;
        const float position = tank->position[i] + tank->velocity[i];
        tank->position[i] = position < 0 ? 0 : position > field[i] ? field[i] : position;
        tank->velocity[i] *= 0.9f;
    }
}

#endif
