/* The scratch of panel_qr.cl, for it and its planner. */
#ifndef GPUBLAS_KERNELS_QR_NOTES_H
#define GPUBLAS_KERNELS_QR_NOTES_H

#include "shape.h"

enum {
    /* No block adds up more notes than this. */
    QR_MOST_NOTES = 16,
    /* Before the notes, for the count of finished columns. */
    QR_PROGRESS_BYTES = 16
};

/* Two ints for each column, and a packed triangle. */
#define QR_NOTE_BYTES(n, element_bytes) (8L * PANEL_WIDTH + (n) * ((n) + 1) / 2 * (element_bytes))

/* The panel's top rows, and `notes` notes. Passes take turns between two of these, so that a block
 * may run one step ahead. */
#define QR_PASS_BYTES(n, element_bytes, notes)                                                     \
    (PANEL_WIDTH * (n) * (element_bytes) + (notes)*QR_NOTE_BYTES(n, element_bytes))

#endif
