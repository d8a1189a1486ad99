/* The tiles of f32 and c32. */
typedef float real;

#include "cpu/chain_tile_generic.h"

const struct chain_tiler chain_tiler_f32 = {workspace_bytes, run_tile};
