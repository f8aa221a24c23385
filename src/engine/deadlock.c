#include "engine/deadlock.h"

#include <stdlib.h>

#include "util/log.h"
#include "util/memory.h"

enum {
    TICKS_OF_A_WAIT = 3, /* outside the engine, where it is only sampled */
    LONGEST_PAUSE = 8,   /* between searches that find nothing */

    /* An origin does not know who has declined a relayed message, so it names them in turns. */
    MOST_RELAYED = 16,
};

struct initiator {
    struct probe probe; /* the latest, and of those one that met no work */
    bool is_pending;
    struct initiator *next;
};

struct blocker {
    struct hold *hold;
    enum interest_level level;
};

/* What this rank's program may be blocked on, looked up once for all probes. */
struct survey {
    bool *awaited;            /* by rank */
    struct blocker *blockers; /* by rank: the likeliest of the messages that it could take */
    struct blocker relayed[MOST_RELAYED];
    unsigned relayed_count;
    bool awaits_anyone, is_idle;
};

static struct link *link_of(const struct detector *detector)
{
    return detector->credit->control->link;
}

void detector_destroy(struct detector *detector)
{
    free(detector->initiators);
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

    credit_holds_back(detector->credit, origins);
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
    if (detector->initiators == NULL)
        detector->initiators =
            allocate_zeroed((size_t)link_of(detector)->size, sizeof(*detector->initiators));

    struct initiator *initiator = &detector->initiators[probe->initiator];

    if (probe->tick < initiator->probe.tick ||
        (probe->tick == initiator->probe.tick && probe->is_idle <= initiator->probe.is_idle))
        return;

    /* Searches may come faster than this rank ticks, and the stronger claim must not get lost. */
    if (!initiator->is_pending || probe->is_idle >= initiator->probe.is_idle)
        initiator->probe = *probe;
    if (!initiator->is_pending)
        LL_PREPEND(detector->pending, initiator);
    initiator->is_pending = true;
}

void detector_take_blocked(struct detector *detector, int peer, const struct blocked *blocked)
{
    credit_break_deadlock(detector->credit, peer, blocked);
    detector->pause = detector->next_search = 0;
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

    if (rank == ENGINE_ANYONE) {
        survey->awaits_anyone = true;
        if (survey->relayed_count < MOST_RELAYED)
            survey->relayed[survey->relayed_count++] = blocker;
        return;
    }
    survey->awaited[rank] = true;
    if (blocker.hold->reason != HOLD_UNMATCHED && blocker.level > survey->blockers[rank].level)
        survey->blockers[rank] = blocker;
}

static struct survey take_survey(struct detector *detector)
{
    const struct engine_program *program = &detector->program;
    int ranks = link_of(detector)->size;
    struct survey survey = {
        .awaited = allocate((size_t)ranks * sizeof(bool)),
        .blockers = allocate_zeroed((size_t)ranks, sizeof(struct blocker)),
        .awaits_anyone = detector->ticks_elsewhere == TICKS_OF_A_WAIT ||
                         waits_are_old(detector->waits, ENGINE_ANYONE),
        .is_idle = program->is_working == NULL || !program->is_working(program->argument),
    };
    struct hold *hold;

    for (int rank = 0; rank < ranks; rank++)
        survey.awaited[rank] = waits_are_old(detector->waits, rank);
    DL_FOREACH (detector->holds->list, hold) {
        enum interest_level level = level_of(detector, hold);

        if (level != INTEREST_NONE)
            survey_hold(&survey, (struct blocker){ hold, level });
    }
    for (unsigned i = 0; i < survey.relayed_count; i++) {
        DL_DELETE(detector->holds->list, survey.relayed[i].hold);
        DL_APPEND(detector->holds->list, survey.relayed[i].hold);
    }
    return survey;
}

/* A cycle with a rank that is still working may yet open by itself, unless a thread is blocked. */
static void name_blocker(struct detector *detector, const struct probe *probe,
                         struct blocker blocker)
{
    if (blocker.level < (probe->is_idle ? INTEREST_POSSIBLE : INTEREST_CERTAIN))
        return;

    struct blocked blocked = { probe->tick, blocker.hold->serial,
                               blocker.hold->reason == HOLD_DECLINED };

    control_post(detector->credit->control, probe->initiator,
                 &(struct record){ RECORD_BLOCKED, .blocked = blocked }, NULL);
}

static void pass_on(struct detector *detector, const struct survey *survey, struct probe probe)
{
    for (int rank = 0; rank < link_of(detector)->size; rank++)
        if (survey->awaited[rank])
            post_probe(detector, rank, probe);
    probe.awaits_anyone = true;
    if (survey->awaits_anyone)
        post_probe(detector, probe.initiator, probe);
}

static void answer_probe(struct detector *detector, const struct survey *survey, struct probe probe)
{
    probe.is_idle = probe.is_idle && survey->is_idle;
    name_blocker(detector, &probe, survey->blockers[probe.initiator]);
    for (unsigned i = 0; i < survey->relayed_count; i++)
        name_blocker(detector, &probe, survey->relayed[i]);
    if (probe.initiator != link_of(detector)->rank)
        pass_on(detector, survey, probe);
}

static void sample_program(struct detector *detector)
{
    const struct engine_program *program = &detector->program;

    if (program->waits_elsewhere != NULL && program->waits_elsewhere(program->argument)) {
        detector->ticks_elsewhere += detector->ticks_elsewhere < TICKS_OF_A_WAIT;
        return;
    }
    detector->waits->old_endings += detector->ticks_elsewhere == TICKS_OF_A_WAIT;
    detector->ticks_elsewhere = 0;
}

static bool search_is_due(struct detector *detector)
{
    if (!credit_holds_back(detector->credit, NULL)) {
        detector->pause = 0;
        return false;
    }
    if (detector->waits->tick < detector->next_search)
        return false;
    detector->pause += detector->pause < LONGEST_PAUSE;
    detector->next_search = detector->waits->tick + detector->pause;
    return true;
}

void detector_sweep(struct detector *detector)
{
    bool searches = search_is_due(detector);

    sample_program(detector);
    if (!searches && detector->pending == NULL)
        return;

    struct survey survey = take_survey(detector);

    for (; detector->pending != NULL; detector->pending = detector->pending->next) {
        detector->pending->is_pending = false;
        answer_probe(detector, &survey, detector->pending->probe);
    }
    if (searches)
        pass_on(detector, &survey,
                (struct probe){ .tick = detector->waits->tick,
                                .initiator = link_of(detector)->rank,
                                .is_idle = survey.is_idle });
    free(survey.awaited);
    free(survey.blockers);
}
