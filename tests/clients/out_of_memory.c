/* With its address space really used up, the process gets an error, and goes on once it has room again. */
#define _XOPEN_SOURCE 700
#include <gpuproxy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

enum { MOST = 1 << 20 };
static gp_event *events[MOST];

int main(void) {
    struct rlimit limit, none;
    if (getrlimit(RLIMIT_AS, &limit)) return 1;
    none = limit, none.rlim_cur = 0;
    if (setrlimit(RLIMIT_AS, &none)) return 1;
    for (void *volatile piece = events; piece;) piece = malloc(1);

    size_t made = 0;
    gp_status status = GP_OK;
    while (made < MOST - 1 && (status = gp_event_create(&events[made])) == GP_OK) made++;
    if (made < 1000 || status != GP_ERROR_OUT_OF_MEMORY || !strstr(gp_last_error(), "host memory")) return 2;
    if (gp_event_signal(events[0], GP_OK) || gp_event_wait(events[0], 0)) return 3;
    if (setrlimit(RLIMIT_AS, &limit) || gp_event_create(&events[made++])) return 4;
    while (made) gp_release(events[--made]);
    return 0;
}
