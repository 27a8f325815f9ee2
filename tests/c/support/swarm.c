#include "swarm.h"

static uint32_t swarm_count;

Unit swarm_unit(uint32_t id, double moment) {
    const double radius = 10 << id % 8, angle = id + moment / 60 * SWARM_SPEED / radius;
    Unit unit = unit_at((float)(radius * cos(angle)));
    unit.position[1] = (float)(radius * sin(angle));
    unit.velocity[0] = (float)(-SWARM_SPEED * sin(angle));
    unit.velocity[1] = (float)(SWARM_SPEED * cos(angle));
    return unit;
}

void swarm_move(void) {
    for (uint32_t id = 0; id < swarm_count; id++) set_unit(id, swarm_unit(id, (double)game.tick));
}

void swarm_spawn(uint32_t count) {
    swarm_count = count;
    for (uint32_t id = 0; id < count; id++) spawn(id, NR_NO_CLIENT, swarm_unit(id, (double)game.tick));
    game.on_tick = swarm_move;
}

double swarm_stalest_s(void) {
    int64_t oldest = game.tick;
    for (uint32_t id = 0; id < swarm_count; id++) {
        nr_replica_info info;
        if (!MORE(nr_client_get_replica_info(CLIENT, id, &info, sizeof info))) return INFINITY;
        if (info.tick < oldest) oldest = info.tick;
    }
    return (double)(game.tick - oldest) / 60;
}

double swarm_run(double seconds) {
    double stalest_s = 0;
    for (long frames = lround(seconds * game.frame_rate); frames > 0; frames--) {
        game_frame();
        stalest_s = fmax(stalest_s, swarm_stalest_s());
    }
    return stalest_s;
}

Unit random_unit_state(uint64_t *seed) {
    Unit unit = unit_at(0);
    for (int axis = 0; axis < 3; axis++) unit.position[axis] = (float)(100 * random_unit(seed));
    return unit;
}

double playback_lag_s(nr_client client) {
    nr_client_stats stats;
    OK(nr_client_get_stats(client, &stats, sizeof stats));
    return ((double)game.tick - stats.playback_moment) / 60;
}

/* One trace holds both the dip and its end, since a later change would not hurry what is already queued. */
void narrow_link(nr_link link, double bytes_per_second, double seconds) {
    const double hour_s = 3600, rates[] = {bytes_per_second, 1e7, 1e7};
    OK(nr_link_set_capacity_trace(link, game_now(), rates, COUNT(rates), hour_s, hour_s - seconds));
}
