/* How one clock reads against a reference clock, with bounds on the error: pure functions. */
#ifndef RAMIFY_CLOCK_FIT_H
#define RAMIFY_CLOCK_FIT_H

/* When the reference read `reference`, the clock read `local`, give or take `uncertainty`. */
struct fit {
    double reference, local, uncertainty;
    double skew, skew_uncertainty; /* what the clock gains in a second of the reference */
};

/* From a question sent and answered at these local times. The rates are taken to be equal. */
struct fit fit_round_trip(double sent, double answer, double received);

/* `latest`, with the skew that shows since `first`. */
struct fit fit_skew(struct fit first, struct fit latest);

/* A clock against the reference of its own reference, at the instant that `parent` describes. */
struct fit fit_compose(struct fit child, struct fit parent);

double fit_to_local(struct fit fit, double reference);
double fit_to_reference(struct fit fit, double local);

#endif
