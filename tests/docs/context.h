/* What the manual's fragments take for granted. */
#include <gpuproxy.h>

#ifdef __cplusplus
#include <cstdio>
#include <gpuproxy.hpp>
extern gp::device device;
extern gp::queue queue;
extern gp::kernel kernel;
extern gp::buffer<float> data;
#else
extern gp_device *device;
extern gp_queue *queue, *first_queue, *second_queue, *recorder, *urgent, *render, *training, *indexing;
extern gp_kernel *kernel, *produce, *consume, *step;
extern gp_buffer *buffer, *data, *previous, *current;
extern gp_event *event, *produced;
extern gp_graph *graph;
extern gp_arg *args;
extern float *input, *output, *frame;
extern uint32_t groups, n;
extern size_t count, size;
#endif
