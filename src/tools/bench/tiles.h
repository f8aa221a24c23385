/*
 * Tiled matrices, spread block-cyclically, and tasks on them that sleep instead of computing, so
 * that many ranks fit on few cores. Each version of a tile has its own pattern, which tasks check.
 */
#ifndef RAMIFY_TOOLS_BENCH_TILES_H
#define RAMIFY_TOOLS_BENCH_TILES_H

#include "tools/bench/trial.h"

/* All are collective. Release a matrix with matrix_check_and_free(), once its tasks are done. */
struct matrix *matrix_create(const struct trial *trial, int side, int number);
void matrix_check_and_free(struct matrix *matrix);

struct tile *matrix_tile(struct matrix *matrix, int row, int column);

/* Insert a task that rewrites `target`. It reads the others, of which the last or both may be NULL.
 */
void tile_update(struct tile *target, const struct tile *first, const struct tile *second,
                 int priority, double seconds);

void tiles_wait_for_tasks(void);

#endif
