/* The shapes that a multicast can take. */
#ifndef RAMIFY_TREE_H
#define RAMIFY_TREE_H

/**
 * In every shape but the circulant one, recipients of higher priority are served first. In every
 * shape but the flat one, a payload enters each host once.
 */
typedef enum ramify_tree {
    /** For each message: flat, unless a model of the links shows a clear gain from relays. */
    RAMIFY_TREE_AUTO = 0,
    RAMIFY_TREE_FLAT = 1,     /**< The origin sends to every recipient itself. */
    RAMIFY_TREE_CHAIN = 2,    /**< Each recipient forwards to the next. */
    RAMIFY_TREE_BINARY = 3,   /**< Each recipient forwards to two others. */
    RAMIFY_TREE_BINOMIAL = 4, /**< The ranks that have the data double in each round. */
    /** Every rank forwards a part: n segments reach p ranks in n - 1 + ceil(log2 p) rounds. */
    RAMIFY_TREE_CIRCULANT = 5,
} ramify_tree;

#endif
