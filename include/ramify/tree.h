/* The shapes that a multicast can take. */
#ifndef RAMIFY_TREE_H
#define RAMIFY_TREE_H

/** In every shape, recipients of higher priority are served first. */
typedef enum ramify_tree {
    RAMIFY_TREE_AUTO = 0,     /**< Chosen for each message from its size and fan-out. */
    RAMIFY_TREE_FLAT = 1,     /**< The origin sends to every recipient itself. */
    RAMIFY_TREE_CHAIN = 2,    /**< Each recipient forwards to the next. */
    RAMIFY_TREE_BINARY = 3,   /**< Each recipient forwards to two others. */
    RAMIFY_TREE_BINOMIAL = 4, /**< The ranks that have the data double in each round. */
} ramify_tree;

#endif
