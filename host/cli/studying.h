/* Runs a campaign's studies, with progress, and prints and saves their results. */
#ifndef CLI_STUDYING_H
#define CLI_STUDYING_H

#include "cli/campaign.h"

/* The campaign's bench is open and its plan whole. Returns as a command does. */
bool studying_run(const campaign_t *campaign, GError **error);

#endif
