#include "flags/config.h"

GStrv config_flags(const space_t *space, const config_t *config)
{
    g_autoptr(GStrvBuilder) flags = g_strv_builder_new();
    for (size_t i = 0; i < space->count; i++) {
        const char *flag = space->options[i].spellings[config->choice[i]];
        if (*flag != '\0') {
            g_strv_builder_add(flags, flag);
        }
    }
    for (guint i = 0; i < space->pinned->len; i++) {
        g_strv_builder_add(flags, space->pinned->pdata[i]);
    }
    return g_strv_builder_end(flags);
}

size_t config_apply(const space_t *space, const char *const *flags, config_t *config)
{
    size_t unknown = 0;
    for (; *flags != NULL; flags++) {
        setting_t setting;
        if (space_find(space, *flags, &setting)) {
            config->choice[setting.option] = setting.choice;
        } else {
            unknown += !g_ptr_array_find_with_equal_func(space->pinned, *flags, g_str_equal, NULL);
        }
    }
    return unknown;
}

void config_repair(const space_t *space, config_t *config)
{
    for (guint i = 0; i < space->conflicts->len; i++) {
        const conflict_t *conflict = &g_array_index(space->conflicts, conflict_t, i);
        uint8_t *second = &config->choice[conflict->second.option];
        if (config->choice[conflict->first.option] != conflict->first.choice ||
            *second != conflict->second.choice) {
            continue;
        }
        if (space->options[conflict->second.option].kind == OPTION_SWITCH) {
            *second = *second == CHOICE_ON ? CHOICE_OFF : CHOICE_ON;
        } else {
            *second = CHOICE_UNSET;
        }
    }
}

GHashTable *config_set_new(void)
{
    return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref, NULL);
}

bool config_set_add(GHashTable *set, const config_t *config)
{
    return g_hash_table_add(set, g_bytes_new(config, sizeof *config));
}

config_t config_random(const space_t *space, GRand *random)
{
    static const char *const levels[] = {"-O1", "-O2", "-O3"};
    config_t config = {0};
    const char *level = levels[g_rand_int_range(random, 0, G_N_ELEMENTS(levels))];
    config_apply(space, (const char *[]){level, NULL}, &config);
    for (size_t i = 0; i < space->count; i++) {
        if (space->options[i].kind == OPTION_SWITCH) {
            config.choice[i] = g_rand_boolean(random) ? CHOICE_ON : CHOICE_OFF;
        }
    }
    config_repair(space, &config);
    return config;
}
