/* In a large Program, most builds would go into finding which of many small cuts work, in text that a later
 * pass removes whole. So a light chunk that fails is not split. Its cuts are crumbs, which wait until the
 * Program is much smaller or all else is dry. */
#pragma once

#include "search/offer.h"

/* Takes the known crumbs from the offer, and lets it have new ones. */
void crumbs_filter(const Search *search, Offer *offer);
/* Of choices that failed together: notes them if they are crumbs, and says whether they are. */
bool crumbs_put_off(Search *search, const Offer *offer, size_t first, size_t count);
/* Tries those that are left, and says whether that gained. */
bool crumbs_gather(Search *search);
