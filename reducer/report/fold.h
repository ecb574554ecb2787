/* Turns the steps of a recipe into the fewer commands that a person would type. */
#pragma once

#include "program/recipe.h"

/* A copy in which each link names the sources of its objects, in their order, where one set of flags serves
 * them all. Such links are fit only to be printed. The caller frees the result. */
Recipe fold_recipe(const Recipe *recipe);
