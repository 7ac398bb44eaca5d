/* libfuse, in the version of its interface that the mount is written for. */
#pragma once

#define FUSE_USE_VERSION 35
#include <fuse_lowlevel.h>
