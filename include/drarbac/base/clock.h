/* Time for deadlines. */
#ifndef DRARBAC_BASE_CLOCK_H
#define DRARBAC_BASE_CLOCK_H

#include <stdint.h>

/* Milliseconds on a clock that never steps back. */
int64_t clock_now_ms(void);
/* Sleeps; a signal may cut it short. */
void clock_sleep_ms(int64_t duration);

#endif
