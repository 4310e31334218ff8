/* Heat diffuses on a plate, of which each MPI rank has a strip on its own device. Rank 0 checks the result.
 *
 *     mpirun -n 4 -x GPUPROXY_DEVICE=rank ./halo halo.spv
 */
#include "check.h"
#include <math.h>
#include <mpi.h>

enum { GROUP = 64 };

typedef struct {
    gp_queue *queue;
    gp_kernel *kernel;
    gp_buffer *before, *after; /* Its rows, between two halo rows. */
    uint32_t width, rows;
    int above, below;
} strip;

static void *zeros(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) fputs("out of memory\n", stderr), exit(1);
    return memory;
}

/* Rows 1 to `size` of a plate with a cold row above and below. */
static float *first_plate(uint32_t size) {
    float *plate = zeros((size_t)(size + 2) * size, sizeof *plate);
    for (size_t at = size; at < (size_t)(size + 1) * size; at++) plate[at] = (float)(at * 7919 % 101);
    return plate;
}

static void diffuse(const strip *it, uint32_t first_row, uint32_t row_step, uint32_t rows) {
    const uint32_t push[] = {it->width, first_row, row_step};
    const gp_arg args[] = {gp_arg_buffer(0, it->before), gp_arg_buffer(1, it->after), gp_arg_bytes(GP_PUSH, push, sizeof push)};
    check(gp_launch(it->queue, it->kernel, (it->width + GROUP - 1) / GROUP, rows, 1, args, 3));
}

/* The two edge rows go first, so that they travel while the device works on the rest. */
static void step(strip *it, float *sent, float *received) {
    const int width = (int)it->width;
    const uint64_t row = it->width * sizeof(float);
    diffuse(it, 1, it->rows - 1, 2);
    check(gp_read_async(it->queue, it->after, row, sent, row));
    check(gp_read(it->queue, it->after, it->rows * row, sent + width, row));
    diffuse(it, 2, 1, it->rows - 2);
    MPI_Sendrecv(sent, width, MPI_FLOAT, it->above, 0, received + width, width, MPI_FLOAT, it->below, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    MPI_Sendrecv(sent + width, width, MPI_FLOAT, it->below, 1, received, width, MPI_FLOAT, it->above, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    check(gp_write(it->queue, it->after, 0, received, row));
    check(gp_write(it->queue, it->after, (it->rows + 1) * row, received + width, row));
    gp_buffer *newest = it->after;
    it->after = it->before, it->before = newest;
}

static int agrees_with_host(const float *result, uint32_t size, int steps) {
    float *before = first_plate(size), *after = first_plate(size);
    const size_t end = (size_t)(size + 1) * size;
    for (int done = 0; done < steps; done++) {
        for (size_t at = size; at < end; at++) {
            const float left = before[at - (at % size > 0)], right = before[at + (at % size + 1 < size)];
            after[at] = 0.25f * ((left + right) + (before[at - size] + before[at + size]));
        }
        float *newest = after;
        after = before, before = newest;
    }
    size_t at = size;
    while (at < end && fabsf(result[at - size] - before[at]) < 1e-3f) at++;
    free(before), free(after);
    return at == end;
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    const int size = argc > 2 ? atoi(argv[2]) : 1024, steps = argc > 3 ? atoi(argv[3]) : 100;
    if (argc < 2 || argc > 4 || size < 2 * ranks || size > 16384 || steps < 1) {
        if (rank == 0) fprintf(stderr, "usage: %s KERNEL.spv [SIZE [STEPS]], with a size from %d to 16384\n", argv[0], 2 * ranks);
        return MPI_Finalize(), 2;
    }
    int *counts = zeros(ranks, sizeof *counts), *starts = zeros(ranks, sizeof *starts);
    for (int each = 0; each < ranks; each++) {
        starts[each] = size * each / ranks * size;
        counts[each] = size * (each + 1) / ranks * size - starts[each];
    }
    strip mine = {
        .width = (uint32_t)size,
        .rows = (uint32_t)(counts[rank] / size),
        .above = rank > 0 ? rank - 1 : MPI_PROC_NULL,
        .below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL,
    };

    gp_device *device;
    gp_module *module;
    gp_device_info info = {0};
    const uint64_t row = mine.width * sizeof(float);
    float *plate = first_plate(mine.width), *sent = zeros(2, row), *received = zeros(2, row);
    check(gp_device_open(NULL, &device));
    check(gp_device_get_info(device, &info));
    printf("Rank %d has %u rows on %s (%s)\n", rank, mine.rows, info.selector, info.name);
    check(gp_queue_create(device, NULL, &mine.queue));
    check(gp_module_load(device, argv[1], NULL, &module));
    check(gp_kernel_create(module, NULL, NULL, &mine.kernel));
    check(gp_buffer_create(device, (mine.rows + 2) * row, &(gp_buffer_desc){.data = plate + starts[rank]}, &mine.before));
    check(gp_buffer_create(device, (mine.rows + 2) * row, NULL, &mine.after));

    for (int done = 0; done < steps; done++) step(&mine, sent, received);

    check(gp_read(mine.queue, mine.before, row, plate, mine.rows * row));
    MPI_Gatherv(rank == 0 ? MPI_IN_PLACE : plate, counts[rank], MPI_FLOAT, plate, counts, starts, MPI_FLOAT, 0, MPI_COMM_WORLD);
    const int is_right = rank > 0 || agrees_with_host(plate, mine.width, steps);
    if (rank == 0) printf("%d steps on %d ranks %s the host's\n", steps, ranks, is_right ? "agree with" : "differ from");

    void *handles[] = {mine.after, mine.before, mine.kernel, module, mine.queue, device};
    for (size_t i = 0; i < sizeof handles / sizeof *handles; i++) gp_release(handles[i]);
    free(counts), free(starts), free(plate), free(sent), free(received);
    MPI_Finalize();
    return !is_right;
}
