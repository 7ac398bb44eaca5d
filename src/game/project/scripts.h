/*
 * This folder tells what can be known of the Unity project that a game was built from. This header
 * gives the script that declares a type, and origin.h says where an image came from.
 *
 * From Unity 2022.3, each assembly that Unity compiles gets two static arrays. One lists its
 * scripts, each with a count of types, and the other names those types in the same order.
 */
#pragma once

#include "game/game.h"

/* Paths as stored, such as `\Assets\Player.cs`. Only a partial type has more than one. */
struct script_list {
	const struct script_entry {
		uint64_t key; /* a hash of the type's full name */
		struct span path;
		bool is_partial;
	} * entries;
	size_t count;
};

/* Empty where the build does not say. A nested type that is not listed has its owner's script. */
struct script_list scripts_of_type(const struct game *game, uint32_t definition);
/* Any one of the image's scripts; empty if there is none. */
struct span scripts_sample(const struct game *game, uint32_t image);
