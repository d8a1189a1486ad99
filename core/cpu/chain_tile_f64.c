/* The tiles of f64 and c64. */
typedef double real;

#include "cpu/chain_tile_generic.h"

const struct chain_tiler chain_tiler_f64 = {workspace_bytes, run_tile};
