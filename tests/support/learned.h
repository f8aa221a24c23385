/* What an engine has learned of the network. Link with --wrap=window_init. */
#ifndef RAMIFY_TESTS_LEARNED_H
#define RAMIFY_TESTS_LEARNED_H

#include "util/link_model.h"

/* For the latest engine of that rank, which must still exist. */
struct link_model learned_network(int rank);

#endif
