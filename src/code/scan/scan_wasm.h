#pragma once

#include "code/scan/scan.h"

/* The WebAssembly side of scan_run(). */
void scan_wasm(struct scan *scan, const struct binary *binary, struct lift_body body);
