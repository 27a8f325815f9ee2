#include "tank.h"

#include "must.h"

const Tank TANK_START = {{266, 150}, {0, 0}, -TANK_PI / 2, -TANK_PI / 2};

nr_schema tank_schema(void) {
    const nr_field fields[] = {
        {NR_FIELD(Tank, position, NR_KIND_VEC2)},
        {NR_FIELD(Tank, velocity, NR_KIND_VEC2)},
        {NR_FIELD(Tank, heading, NR_KIND_ANGLE)},
        {NR_FIELD(Tank, turret, NR_KIND_ANGLE)},
    };
    nr_schema schema;
    MUST(nr_schema_create("tank", sizeof(Tank), fields, sizeof fields / sizeof *fields, &schema));
    return schema;
}

int32_t tank_step(void *state, const void *input, const nr_step_info *info, void *user) {
    (void)info, (void)user;
    tank_advance(state, input);
    return 0;
}
