/* Runs a few jobs at once, on threads that last for one call. What only the calling thread may do,
 * a job sends back to it as a callback. */
#ifndef GPUBLAS_STAGING_CREW_H
#define GPUBLAS_STAGING_CREW_H

enum { CREW_LIMIT = 16 };

struct crew;

typedef void crew_job(struct crew *crew, void *context, int index);

/* Runs the jobs 0 to count - 1, and waits for them. Without enough threads they take turns. They
 * use this thread's stack, so its cancellation must be suspended. */
void crew_run(int count, crew_job *job, void *context);

/* Has the thread that called crew_run do this, once it has no job, and waits. Hold no lock. */
void crew_call_back(struct crew *crew, void (*run)(const void *), const void *argument);

#endif
