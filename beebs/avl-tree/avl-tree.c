/* Inserts keys into an AVL tree, removes some, and walks what is left in order. */
#include "support.h"

#include <stddef.h>
#include <stdint.h>

#define INSERTS 110
#define REMOVALS 60
#define KEY_RANGE 256

enum {
    LEFT,
    RIGHT
};

struct node {
    struct node *child[2];
    uint8_t key;
    int8_t height;
};

static uint8_t keys[INSERTS + REMOVALS];
static struct node pool[INSERTS];
static struct node *root;

static int height(const struct node *node)
{
    return node != NULL ? node->height : 0;
}

static void update_height(struct node *node)
{
    int left = height(node->child[LEFT]);
    int right = height(node->child[RIGHT]);
    node->height = (int8_t)(1 + (left > right ? left : right));
}

/* Lifts the child on one side above its parent. */
static struct node *lift(struct node *parent, int side)
{
    struct node *child = parent->child[side];
    parent->child[side] = child->child[!side];
    child->child[!side] = parent;
    update_height(parent);
    update_height(child);
    return child;
}

static struct node *rebalance(struct node *node)
{
    int lean = height(node->child[RIGHT]) - height(node->child[LEFT]);
    if (lean >= -1 && lean <= 1) {
        update_height(node);
        return node;
    }
    int side = lean > 0 ? RIGHT : LEFT;
    struct node *heavy = node->child[side];
    /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): the taller side is not empty. */
    if (height(heavy->child[!side]) > height(heavy->child[side])) {
        node->child[side] = lift(heavy, !side);
    }
    return lift(node, side);
}

static struct node *insert(struct node *tree, struct node *leaf)
{
    if (tree == NULL) {
        return leaf;
    }
    if (leaf->key == tree->key) {
        return tree;
    }
    int side = leaf->key > tree->key;
    tree->child[side] = insert(tree->child[side], leaf);
    return rebalance(tree);
}

static struct node *remove_key(struct node *tree, uint8_t key)
{
    if (tree == NULL) {
        return NULL;
    }
    int side = key >= tree->key;
    if (key == tree->key) {
        const struct node *successor = tree->child[RIGHT];
        if (successor == NULL) {
            return tree->child[LEFT];
        }
        while (successor->child[LEFT] != NULL) {
            successor = successor->child[LEFT];
        }
        key = tree->key = successor->key;
    }
    tree->child[side] = remove_key(tree->child[side], key);
    return rebalance(tree);
}

static uint32_t sum_in_order(const struct node *node)
{
    const struct node *path[12];
    unsigned depth = 0;
    uint32_t sum = 0;

    while (node != NULL || depth > 0) {
        for (; node != NULL; node = node->child[LEFT]) {
            path[depth++] = node;
        }
        node = path[--depth];
        sum = sum * 31 + node->key;
        node = node->child[RIGHT];
    }
    return sum;
}

void initialise_benchmark(void)
{
    uint32_t state = 5;
    for (size_t i = 0; i < sizeof keys; i++) {
        state = state * 22695477U + 1;
        keys[i] = (uint8_t)(state >> 24);
    }
    hide_from_compiler(keys);
}

int benchmark(void)
{
    for (size_t i = 0; i < INSERTS; i++) {
        pool[i].key = keys[i];
        pool[i].height = 1;
        root = insert(root, &pool[i]);
    }
    for (size_t i = INSERTS; i < sizeof keys; i++) {
        root = remove_key(root, keys[i]);
    }
    return (int)(sum_in_order(root) >> 1);
}

/* The true height, or -1 if any node is out of balance. */
__attribute__((noinline)) static int balanced_height(const struct node *node)
{
    if (node == NULL) {
        return 0;
    }
    int left = balanced_height(node->child[LEFT]);
    int right = balanced_height(node->child[RIGHT]);
    if (left < 0 || right < 0 || left > right + 1 || right > left + 1) {
        return -1;
    }
    return 1 + (left > right ? left : right);
}

/* The tree must be balanced, and hold the keys that a plain table of flags holds. */
int verify_benchmark(int result)
{
    uint8_t present[KEY_RANGE] = {0};
    for (size_t i = 0; i < sizeof keys; i++) {
        present[keys[i]] = i < INSERTS;
    }
    uint32_t sum = 0;
    for (uint32_t key = 0; key < KEY_RANGE; key++) {
        sum = present[key] ? sum * 31 + key : sum;
    }
    return result == (int)(sum >> 1) && balanced_height(root) > 0;
}
