/* A plugin's `supports`: chooses a kernel where none is named, and estimates its time. */
#ifndef GPUBLAS_PLUGINS_OFFER_H
#define GPUBLAS_PLUGINS_OFFER_H

#include "common/recipe.h"

#define LAUNCH_SECONDS 3e-6

/* How fast a device runs one kernel. Rates are per second. */
struct speed {
    int units; /* that each take a block at a time */
    double unit_flops;
    double bytes;
    bool passes_messages; /* its blocks go from step to step within one launch: see messages.h */
};

/* Says whether a device can run the recipe, and how fast. */
typedef enum gpublas_status examiner(struct gpublas_plugin_device *device,
                                     const struct gpublas_op *op, const struct recipe *recipe,
                                     struct speed *speed);

/* For a gemm with no kernel named, tries ever smaller portable ones. */
enum gpublas_status offer_for(struct gpublas_plugin_device *device, const struct gpublas_op *op,
                              struct gpublas_offer *offer, examiner *examine);

void offer_name(struct gpublas_offer *offer, const char *kernel);

/* The least that the op reads and writes. */
double bytes_moved(const struct gpublas_op *op);

/* Of a product's sums, which skipping blocks makes shorter than k. */
double mean_depth(const struct gpublas_op *op);

#endif
