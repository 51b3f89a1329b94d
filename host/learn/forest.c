#include "learn/forest.h"

#include <math.h>
#include <string.h>

/* Less than this is rounding, not a reason to split. */
#define LEAST_GAIN 1e-14

enum {
    TREES = 100
};

typedef struct {
    double mean;
    uint32_t children; /* the one for other values, then the one for `value`; 0 in a leaf */
    uint16_t column;
    uint8_t value;
} node_t;

struct forest {
    GArray *nodes; /* of node_t; the first TREES are the roots */
    double *importances;
};

/* A row of the bootstrap sample. */
typedef struct {
    const uint8_t *cells;
    double weight; /* the times that it was drawn */
    double sum;    /* of the target, that many times */
} drawn_t;

typedef struct {
    guint node;
    drawn_t *rows;
    size_t count;
} branch_t;

typedef struct {
    size_t column;
    uint8_t value;
    double gain;
} split_t;

static void try_column(const branch_t *branch, const drawn_t *total, size_t column, uint8_t arity,
                       split_t *best)
{
    double weights[FOREST_MAX_VALUES];
    double sums[FOREST_MAX_VALUES];
    for (size_t value = 0; value < arity; value++) {
        weights[value] = sums[value] = 0;
    }
    for (const drawn_t *row = branch->rows; row < branch->rows + branch->count; row++) {
        weights[row->cells[column]] += row->weight;
        sums[row->cells[column]] += row->sum;
    }
    for (uint8_t value = arity == 2; value < arity; value++) {
        double spread = weights[value] * (total->weight - weights[value]) * total->weight;
        double excess = sums[value] * total->weight - total->sum * weights[value];
        if (spread > 0 && excess * excess > (best->gain + LEAST_GAIN) * spread) {
            *best = (split_t){column, value, excess * excess / spread};
        }
    }
}

/* Moves the rows that have the split's value to the end, and returns how many have not. */
static size_t partition(const branch_t *branch, const split_t *split)
{
    size_t others = 0;
    for (size_t i = 0; i < branch->count; i++) {
        drawn_t row = branch->rows[i];
        if (row.cells[split->column] != split->value) {
            branch->rows[i] = branch->rows[others];
            branch->rows[others++] = row;
        }
    }
    return others;
}

/* Small nodes tie on many columns. Trying them in a random order keeps the choice fair. */
static void shuffle(size_t *order, size_t count, GRand *random)
{
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)g_rand_int_range(random, 0, (gint32)i + 1);
        order[i] = order[other];
        order[other] = i;
    }
}

static void grow_tree(forest_t *forest, const forest_data_t *data, branch_t root, GRand *random)
{
    g_autofree size_t *order = g_new0(size_t, data->columns);
    shuffle(order, data->columns, random);
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(branch_t));
    g_array_append_val(open, root);
    for (guint next = 0; next < open->len; next++) {
        branch_t branch = g_array_index(open, branch_t, next);
        drawn_t total = {0};
        for (size_t i = 0; i < branch.count; i++) {
            total.weight += branch.rows[i].weight;
            total.sum += branch.rows[i].sum;
        }
        split_t split = {0};
        size_t first = (size_t)g_rand_int_range(random, 0, (gint32)data->columns);
        for (size_t i = 0; branch.count > 1 && i < data->columns; i++) {
            size_t column =
                order[first + i < data->columns ? first + i : first + i - data->columns];
            try_column(&branch, &total, column, data->arities[column], &split);
        }
        guint children = split.gain > 0 ? forest->nodes->len : 0;
        g_array_index(forest->nodes, node_t, branch.node) =
            (node_t){total.sum / total.weight, children, (uint16_t)split.column, split.value};
        if (children != 0) {
            size_t others = partition(&branch, &split);
            branch_t halves[] = {{children, branch.rows, others},
                                 {children + 1, branch.rows + others, branch.count - others}};
            g_array_append_vals(open, halves, 2);
            g_array_set_size(forest->nodes, children + 2);
            forest->importances[split.column * FOREST_MAX_VALUES + split.value] += split.gain;
        }
    }
}

static size_t bootstrap(const forest_data_t *data, GRand *random, drawn_t *rows)
{
    memset(rows, 0, data->rows * sizeof *rows);
    for (size_t i = 0; i < data->rows; i++) {
        rows[g_rand_int_range(random, 0, (gint32)data->rows)].weight++;
    }
    size_t count = 0;
    for (size_t i = 0; i < data->rows; i++) {
        double weight = rows[i].weight;
        if (weight > 0) {
            rows[count++] =
                (drawn_t){data->cells + i * data->stride, weight, weight * data->targets[i]};
        }
    }
    return count;
}

forest_t *forest_grow(const forest_data_t *data, GRand *random)
{
    size_t questions = data->columns * FOREST_MAX_VALUES;
    forest_t *forest = g_new(forest_t, 1);
    *forest = (forest_t){g_array_new(FALSE, TRUE, sizeof(node_t)), g_new0(double, questions)};
    g_array_set_size(forest->nodes, TREES);
    g_autofree drawn_t *rows = g_new(drawn_t, data->rows);
    for (guint tree = 0; tree < TREES; tree++) {
        grow_tree(forest, data, (branch_t){tree, rows, bootstrap(data, random, rows)}, random);
    }
    double total = 0;
    for (size_t i = 0; i < questions; i++) {
        total += forest->importances[i];
    }
    for (size_t i = 0; total > 0 && i < questions; i++) {
        forest->importances[i] /= total;
    }
    return forest;
}

void forest_free(forest_t *forest)
{
    g_array_unref(forest->nodes);
    g_free(forest->importances);
    g_free(forest);
}

estimate_t forest_predict(const forest_t *forest, const uint8_t *row)
{
    const node_t *nodes = &g_array_index(forest->nodes, node_t, 0);
    double sum = 0;
    double squares = 0;
    for (size_t tree = 0; tree < TREES; tree++) {
        const node_t *node = nodes + tree;
        while (node->children != 0) {
            node = nodes + node->children + (row[node->column] == node->value);
        }
        sum += node->mean;
        squares += node->mean * node->mean;
    }
    double mean = sum / TREES;
    double variance = squares / TREES - mean * mean;
    return (estimate_t){mean, variance > LEAST_GAIN ? sqrt(variance) : 0};
}

double forest_importance(const forest_t *forest, size_t column, uint8_t value)
{
    return forest->importances[column * FOREST_MAX_VALUES + value];
}

double estimate_improvement(estimate_t estimate, double best)
{
    if (estimate.deviation == 0) {
        return 0;
    }
    double z = (best - estimate.mean) / estimate.deviation;
    double below = erfc(-z / G_SQRT2) / 2;
    double density = exp(-z * z / 2) / sqrt(2 * G_PI);
    return estimate.deviation * (z * below + density);
}
