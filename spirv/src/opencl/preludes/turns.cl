// One work-item runs the whole workgroup. Each invocation runs until it has to wait, and then the next has
// its turn. That needs no barrier from the driver, and gives subgroups where the driver has none.

#define GP_FUNCTION static inline
#define GP_FENCE_WORKGROUP()

#define GP_AT_BARRIER 1
#define GP_AT_SUBGROUP 2

#define GP_LANES_RUN_TOGETHER 0
typedef uint gp_lanes;
typedef struct { uint lane; gp_lanes active; ulong offered, *exchange; } gp_subgroup;
#define gp_active(subgroup) (subgroup)->active
#define gp_read32(subgroup, active, bits, lane) (uint)(subgroup)->exchange[lane]
#define gp_read64(subgroup, active, bits, lane) (subgroup)->exchange[lane]
#define gp_ballot(subgroup, holds) gp_offered_true(subgroup)

static inline gp_lanes gp_offered_true(gp_subgroup *subgroup) {
    gp_lanes lanes = 0;
    for (uint lane = 0; lane < GP_LANES; lane++) lanes |= (gp_lanes)(subgroup->exchange[lane] != 0) << lane;
    return lanes & subgroup->active;
}

#define GP_EACH_LANE \
    for (uint lane = 0; lane < GP_LANES && first + lane < GP_INVOCATIONS && (invocation = &invocations[first + lane], c = &invocation->context); lane++)

// Every invocation starts as if at a barrier. Within a subgroup, the lanes that wait earliest in the program
// go on first, so that they catch up with the others, as on a GPU.
#define GP_TAKE_TURNS(run) \
    ulong exchange[GP_LANES] = {0}; \
    for (bool ran = true; ran;) { \
        ran = false; \
        for (uint first = 0; first < GP_INVOCATIONS; first += GP_LANES) { \
            gp_lanes active = 0; \
            GP_EACH_LANE active |= (gp_lanes)(c->waits == GP_AT_BARRIER) << lane; \
            while (active) { \
                uint earliest = ~0u; \
                gp_lanes next = 0; \
                ran = true; \
                GP_EACH_LANE { \
                    if (active >> lane & 1) { \
                        c->waits = 0, c->subgroup.active = active, c->subgroup.exchange = exchange; \
                        run; \
                    } \
                    if (c->waits != GP_AT_SUBGROUP || c->site > earliest) continue; \
                    next = (c->site == earliest ? next : 0) | (gp_lanes)1 << lane; \
                    earliest = c->site; \
                } \
                active = next; \
                if (active) GP_EACH_LANE exchange[lane] = c->subgroup.offered; \
            } \
        } \
    }
