/* Ends an example at its first failure, saying why. */
#include <gpuproxy.h>
#include <stdio.h>
#include <stdlib.h>

static void check(gp_status status) {
    if (status == GP_OK) return;
    fprintf(stderr, "%s: %s\n", gp_status_name(status), gp_last_error());
    exit(1);
}
