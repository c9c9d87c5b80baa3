#include "drarbac/base/interrupt.h"

#include "drarbac/base/arena.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

enum { POLL_MS = 100 };

static atomic_int arrived;

static void note_signal(int number)
{
    atomic_store(&arrived, number);
}

static void catch_signals(int flags)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
    struct sigaction action = {.sa_flags = flags};
    action.sa_handler = note_signal;
    sigemptyset(&action.sa_mask);

    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        /* A signal that the parent ignores, as nohup does, stays ignored. */
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

void interrupt_catch(void)
{
    catch_signals((int)SA_RESETHAND);
    (void)signal(SIGPIPE, SIG_IGN);
}

void interrupt_insist(void)
{
    catch_signals(0);
}

int interrupt_signal(void)
{
    return atomic_load(&arrived);
}

bool interrupt_await_input(int descriptor)
{
    struct pollfd input = {.fd = descriptor, .events = POLLIN};
    while (!interrupt_signal()) {
        int ready = poll(&input, 1, POLL_MS);
        /* Any other failure is for the read to report. */
        if (ready > 0 || (ready < 0 && errno != EINTR))
            return true;
    }
    return false;
}

void interrupt_deliver(void)
{
    if (!interrupt_signal())
        return;
    (void)signal(interrupt_signal(), SIG_DFL);
    (void)raise(interrupt_signal());
}
