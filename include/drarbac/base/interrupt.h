/* Ctrl-C and its kin, as a flag that waiting code polls. */
#ifndef DRARBAC_BASE_INTERRUPT_H
#define DRARBAC_BASE_INTERRUPT_H

#include <stdbool.h>

/*
 * From here on the first SIGINT, SIGTERM, SIGHUP or SIGQUIT only sets the flag, and makes a
 * blocking call fail with EINTR; a second of the same kind ends the process. SIGPIPE is ignored.
 */
void interrupt_catch(void);
/* From here on a second signal only sets the flag too: there is something to clean up. */
void interrupt_insist(void);
/* The signal that arrived, or 0. Any thread may ask. */
int interrupt_signal(void);
/* Waits until a read would not block. False if a signal arrived, also just before the call. */
bool interrupt_await_input(int descriptor);
/* If a signal arrived, ends the process by it, as a calling shell expects. */
void interrupt_deliver(void);

#endif
