/* The positions of a list, sorted by the values at them. */
#ifndef RAMIFY_GROUP_INDEX_H
#define RAMIFY_GROUP_INDEX_H

struct index_entry {
    int value;
    int position;
};

/* Positions of equal value stay in order. Release with free(). */
struct index_entry *index_create(const int values[], int count);

/* An entry with this value, or NULL. */
const struct index_entry *index_find(const struct index_entry index[], int count, int value);

/* An entry whose value another has too, or NULL. */
const struct index_entry *index_find_repeat(const struct index_entry index[], int count);

#endif
