/* Other games among the inputs and near them, whose files must not pass for the chosen game's. */
#pragma once

#include "input/choose/choice.h"

/*
 * Once a game was found in a folder or an archive, opens the packages beside it, so that a second
 * game is seen. Passing a limit only ends that look.
 */
void rivals_uncover(struct catalog *catalog);
/* Ignores the members of each nearby APK that has both metadata and a binary. Such an APK is a game
 * of its own, and must not supply the file that the input lacks. */
void rivals_dismiss_whole_apks(struct catalog *catalog);
/* Whether a file that was not named lies in another game's folder or package. */
bool rivals_own(const struct catalog *catalog, const struct choice *choice,
                const struct entry *entry);
