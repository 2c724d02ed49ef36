// A kernel that keeps STATES values in registers, in two widths.
static_assert(STATES == 40, "the macro arrives unchanged");

namespace {
template <typename T> __global__ void wide(T *values, int rounds) {
    T state[STATES];
#pragma unroll
    for (int k = 0; k < STATES; ++k)
        state[k] = values[k * blockDim.x + threadIdx.x];
#pragma unroll 1
    for (int round = 0; round < rounds; ++round) {
#pragma unroll
        for (int k = 0; k < STATES; ++k)
            state[k] = state[k] * state[(k + 1) % STATES] + 1;
    }
#pragma unroll
    for (int k = 0; k < STATES; ++k)
        values[k * blockDim.x + threadIdx.x] = state[k];
}
} // namespace

void run(float *narrow, double *broad, int rounds) {
    wide<<<1, 256>>>(narrow, rounds);
    wide<<<1, 256>>>(broad, rounds);
}
