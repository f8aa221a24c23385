#include "engine/deadlock.h"

#include <stdlib.h>

#include "util/log.h"
#include "util/memory.h"

enum {
    TICKS_OF_A_WAIT = 3, /* outside the engine, where it is only sampled */
    LONGEST_PAUSE = 16,  /* between searches that find nothing */

    /* A wide search looks back less far than the stall goes, or it would see what came before. */
    TICKS_LOOKED_BACK = WAIT_TICKS_OF_A_STALL * 3 / 4,

    /* An origin does not know who has declined a relayed message, so it names them in turns. */
    MOST_RELAYED = 16,
};

struct search {
    struct probe probe; /* the latest, and of those one that met no work */
    bool is_pending;
    struct search *next;
};

struct verdict {
    int origin;
    struct blocked blocked;
    struct verdict *prev, *next;
};

struct blocker {
    struct hold *hold;
    enum interest_level level;
};

/* The ranks that this one waits for. The first `firm_count` are all that a narrow search follows.
 */
struct awaited {
    int *ranks; /* ENGINE_ANYONE may be among them */
    unsigned count, firm_count;
};

/* What this rank's program may be blocked on, looked up once for all probes. */
struct survey {
    struct awaited awaited;
    bool *has_hold;           /* for ENGINE_ANYONE, and then by rank */
    struct blocker *blockers; /* by rank: the likeliest of the messages that it could take */
    struct blocker relayed[MOST_RELAYED];
    unsigned relayed_count;
    enum engine_work work;
};

static struct link *link_of(const struct detector *detector)
{
    return detector->credit->control->link;
}

static uint64_t tick_of(const struct detector *detector)
{
    return detector->credit->control->tick;
}

void detector_destroy(struct detector *detector)
{
    struct verdict *verdict, *next;

    DL_FOREACH_SAFE (detector->verdicts, verdict, next)
        free(verdict);
    free(detector->searches);
}

bool detector_has_probes(const struct detector *detector)
{
    return detector->pending != NULL;
}

static void post_probe(struct detector *detector, int peer, struct probe probe)
{
    log_set_peer(peer);
    control_post(detector->credit->control, peer, &(struct record){ RECORD_PROBE, .probe = probe },
                 NULL);
}

/* A wait for anyone matters only for the ranks whose messages the initiator holds back. */
static void probe_held_origins(struct detector *detector, struct probe probe)
{
    int ranks = link_of(detector)->size;
    bool *origins = allocate_zeroed((size_t)ranks, sizeof(*origins));

    credit_flag_held_origins(detector->credit, origins);
    probe.awaits_anyone = false;
    for (int rank = 0; rank < ranks; rank++)
        if (origins[rank])
            post_probe(detector, rank, probe);
    free(origins);
}

void detector_take_probe(struct detector *detector, const struct probe *probe)
{
    if (probe->awaits_anyone) {
        probe_held_origins(detector, *probe);
        return;
    }
    if (detector->searches == NULL)
        detector->searches =
            allocate_zeroed(2 * (size_t)link_of(detector)->size, sizeof(*detector->searches));

    struct search *search = &detector->searches[2 * probe->initiator + (probe->is_wide != 0)];

    if (probe->tick < search->probe.tick ||
        (probe->tick == search->probe.tick && probe->is_idle <= search->probe.is_idle))
        return;

    /* Searches may come faster than this rank ticks, and the stronger claim must not get lost. */
    if (!search->is_pending || probe->is_idle >= search->probe.is_idle)
        search->probe = *probe;
    if (!search->is_pending)
        LL_PREPEND(detector->pending, search);
    search->is_pending = true;
}

void detector_take_blocked(struct detector *detector, int peer, const struct blocked *blocked)
{
    struct verdict *verdict = allocate(sizeof(*verdict));

    *verdict = (struct verdict){ .origin = peer, .blocked = *blocked };
    DL_APPEND(detector->verdicts, verdict);
}

/* In a fence, and while the limit is waived, this rank waits for all that it has sent. */
static enum interest_level level_of(const struct detector *detector, const struct hold *hold)
{
    enum interest_level level = interest_ask(hold->interest);
    const struct credit *credit = detector->credit;
    bool awaits_all = credit->waivers > 0 || credit->control->transits->fences > 0;

    return level == INTEREST_NONE && awaits_all ? INTEREST_POSSIBLE : level;
}

static void survey_hold(struct survey *survey, struct blocker blocker)
{
    int rank = blocker.hold->rank;

    survey->has_hold[rank - ENGINE_ANYONE] = true;
    if (rank == ENGINE_ANYONE) {
        if (survey->relayed_count < MOST_RELAYED)
            survey->relayed[survey->relayed_count++] = blocker;
    } else if (blocker.hold->reason != HOLD_UNMATCHED &&
               blocker.level > survey->blockers[rank].level) {
        survey->blockers[rank] = blocker;
    }
}

static void survey_holds(struct detector *detector, struct survey *survey)
{
    struct hold *hold;

    DL_FOREACH (detector->holds->list, hold) {
        enum interest_level level = level_of(detector, hold);

        if (level != INTEREST_NONE)
            survey_hold(survey, (struct blocker){ hold, level });
    }
    for (unsigned i = 0; i < survey->relayed_count; i++) {
        DL_DELETE(detector->holds->list, survey->relayed[i].hold);
        DL_APPEND(detector->holds->list, survey->relayed[i].hold);
    }
}

static bool waits_firmly(const struct detector *detector, const struct survey *survey, int rank)
{
    return survey->has_hold[rank - ENGINE_ANYONE] || waits_are_firm(detector->waits, rank) ||
           (rank == ENGINE_ANYONE && detector->ticks_elsewhere >= TICKS_OF_A_WAIT);
}

static bool has_waited(const struct detector *detector, int rank)
{
    return waits_began_within(detector->waits, rank, TICKS_LOOKED_BACK) ||
           (rank == ENGINE_ANYONE && detector->elsewhere_in > 0 &&
            tick_of(detector) < detector->elsewhere_in + TICKS_LOOKED_BACK);
}

static struct survey take_survey(struct detector *detector)
{
    const struct engine_program *program = &detector->program;
    int ranks = link_of(detector)->size;
    struct survey survey = {
        .awaited.ranks = allocate(((size_t)ranks + 1) * sizeof(int)),
        .has_hold = allocate_zeroed((size_t)ranks + 1, sizeof(bool)),
        .blockers = allocate_zeroed((size_t)ranks, sizeof(struct blocker)),
        .work = program->work != NULL ? program->work(program->argument) : ENGINE_IDLE,
    };
    struct awaited *awaited = &survey.awaited;

    waits_survey(detector->waits);
    survey_holds(detector, &survey);
    for (int rank = ENGINE_ANYONE; rank < ranks; rank++)
        if (waits_firmly(detector, &survey, rank))
            awaited->ranks[awaited->count++] = rank;
    awaited->firm_count = awaited->count;
    for (int rank = ENGINE_ANYONE; rank < ranks; rank++)
        if (!waits_firmly(detector, &survey, rank) && has_waited(detector, rank))
            awaited->ranks[awaited->count++] = rank;
    return survey;
}

/* A cycle with a rank that is still working may yet open by itself, unless a thread is blocked. */
static void name_blocker(struct detector *detector, const struct probe *probe,
                         struct blocker blocker)
{
    if (blocker.level < (probe->is_idle ? INTEREST_POSSIBLE : INTEREST_CERTAIN))
        return;

    struct blocked blocked = { probe->tick, blocker.hold->serial,
                               blocker.hold->reason == HOLD_DECLINED, probe->is_wide };

    control_post(detector->credit->control, probe->initiator,
                 &(struct record){ RECORD_BLOCKED, .blocked = blocked }, NULL);
}

static void pass_on(struct detector *detector, const struct survey *survey, struct probe probe)
{
    const struct awaited *awaited = &survey->awaited;

    for (unsigned i = 0; i < (probe.is_wide ? awaited->count : awaited->firm_count); i++) {
        probe.awaits_anyone = awaited->ranks[i] == ENGINE_ANYONE;
        post_probe(detector, probe.awaits_anyone ? probe.initiator : awaited->ranks[i], probe);
    }
}

static bool is_idle(const struct survey *survey, bool is_wide)
{
    return survey->work == ENGINE_IDLE || (is_wide && survey->work == ENGINE_STANDS_STILL);
}

static void answer_probe(struct detector *detector, const struct survey *survey, struct probe probe)
{
    probe.is_idle = probe.is_idle && is_idle(survey, probe.is_wide);
    name_blocker(detector, &probe, survey->blockers[probe.initiator]);
    for (unsigned i = 0; i < survey->relayed_count; i++)
        name_blocker(detector, &probe, survey->relayed[i]);
    if (probe.initiator != link_of(detector)->rank)
        pass_on(detector, survey, probe);
}

static void start_search(struct detector *detector, const struct survey *survey, bool is_wide)
{
    pass_on(detector, survey,
            (struct probe){ .tick = tick_of(detector),
                            .initiator = link_of(detector)->rank,
                            .is_wide = is_wide,
                            .is_idle = is_idle(survey, is_wide) });
}

/* This rank may have stopped waiting while its probe went round. */
static void heed_verdicts(struct detector *detector, const struct awaited *awaited)
{
    struct verdict *verdict, *next;

    DL_FOREACH_SAFE (detector->verdicts, verdict, next) {
        bool waits = (verdict->blocked.is_wide ? awaited->count : awaited->firm_count) > 0;

        if (waits && credit_break_deadlock(detector->credit, verdict->origin, &verdict->blocked))
            detector->pause = detector->next_search = 0;
        free(verdict);
    }
    detector->verdicts = NULL;
}

static void sample_program(struct detector *detector)
{
    const struct engine_program *program = &detector->program;

    if (program->waits_elsewhere != NULL && program->waits_elsewhere(program->argument)) {
        detector->ticks_elsewhere++;
        detector->elsewhere_in = tick_of(detector);
        return;
    }
    detector->waits->old_endings += detector->ticks_elsewhere >= TICKS_OF_A_WAIT;
    detector->ticks_elsewhere = 0;
}

static bool search_is_due(struct detector *detector)
{
    if (!credit_holds_back(detector->credit)) {
        detector->pause = detector->next_search = 0;
        return false;
    }
    if (tick_of(detector) < detector->next_search)
        return false;
    detector->pause += detector->pause < LONGEST_PAUSE;
    detector->next_search = tick_of(detector) + detector->pause;
    return true;
}

static bool wide_search_is_due(struct detector *detector)
{
    bool is_stuck =
        credit_holds_back(detector->credit) && detector->credit->moves == detector->credit_moves;

    if (is_stuck && tick_of(detector) < detector->stuck_since + WAIT_TICKS_OF_A_STALL)
        return false;
    detector->credit_moves = detector->credit->moves;
    detector->stuck_since = tick_of(detector);
    return is_stuck;
}

void detector_sweep(struct detector *detector)
{
    bool searches = search_is_due(detector), searches_widely = wide_search_is_due(detector);

    sample_program(detector);
    if (!searches && !searches_widely && detector->pending == NULL && detector->verdicts == NULL)
        return;

    struct survey survey = take_survey(detector);

    for (; detector->pending != NULL; detector->pending = detector->pending->next) {
        detector->pending->is_pending = false;
        answer_probe(detector, &survey, detector->pending->probe);
    }
    if (searches)
        start_search(detector, &survey, false);
    if (searches_widely)
        start_search(detector, &survey, true);
    heed_verdicts(detector, &survey.awaited);
    free(survey.awaited.ranks);
    free(survey.has_hold);
    free(survey.blockers);
}
