#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Those that the library has looked up. */
int driver_functions(void);
const char *driver_function_name(int index);
/* Fails that function's call with that number, from 1, and counts every function's calls afresh. */
void driver_fail(int index, long call);
long driver_calls_that_can_fail(int index);
long driver_live_objects(void);
/* Fails each of the library's own allocations whose size is in that range. */
void host_refuse(size_t least, size_t most);

#ifdef __cplusplus
}
#endif
