#include "clock/fit.h"

#include <math.h>

struct fit fit_round_trip(double sent, double answer, double received)
{
    double half = (received - sent) / 2;

    return (struct fit){ .reference = answer, .local = sent + half, .uncertainty = half };
}

struct fit fit_skew(struct fit first, struct fit latest)
{
    double span = latest.reference - first.reference;

    if (span <= 0)
        return latest;
    latest.skew = (latest.local - first.local - span) / span;
    latest.skew_uncertainty = (first.uncertainty + latest.uncertainty) / span;
    /* Over a short span, noise would pass for far more skew than any real clock has. */
    if (fabs(latest.skew) <= latest.skew_uncertainty) {
        latest.skew_uncertainty += fabs(latest.skew);
        latest.skew = 0;
    }
    return latest;
}

struct fit fit_compose(struct fit child, struct fit parent)
{
    double reach = fabs(parent.local - child.reference) + parent.uncertainty;

    return (struct fit){
        .reference = parent.reference,
        .local = fit_to_local(child, parent.local),
        .uncertainty = child.uncertainty + child.skew_uncertainty * reach +
                       (1 + child.skew) * parent.uncertainty,
        .skew = child.skew + parent.skew + child.skew * parent.skew,
        .skew_uncertainty = child.skew_uncertainty * (1 + parent.skew + parent.skew_uncertainty) +
                            (1 + child.skew) * parent.skew_uncertainty,
    };
}

double fit_to_local(struct fit fit, double reference)
{
    return fit.local + (reference - fit.reference) * (1 + fit.skew);
}

double fit_to_reference(struct fit fit, double local)
{
    return fit.reference + (local - fit.local) / (1 + fit.skew);
}
