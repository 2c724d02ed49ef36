// Kernels for the runner's tests. A GPU runs them as nvcc builds them, and the mock driver as plain C++.
#define THREAD int(blockIdx.x * blockDim.x + threadIdx.x)

__global__ void unguarded(float *out, const float *in) { out[THREAD] = in[THREAD]; }

__global__ void guarded(float *out, const float *in, int n) {
    if (THREAD < n)
        out[THREAD] = in[THREAD];
}

__global__ void shifted(float *out, const float *in, long long by) { out[THREAD] = in[THREAD + by]; }

__global__ void where_positive(float *out, const float *mask) {
    if (mask[0] > 0.5f)
        out[THREAD] = 1;
}

__global__ void first_lane(float *values, int n, float bias) {
    if (4 * THREAD < n) {
        float4 &quad = reinterpret_cast<float4 *>(values)[THREAD];
        quad = {quad.x + bias, quad.y + bias, quad.z + bias, quad.w + bias};
    }
}

__global__ void read_quad(float *out, const float4 *in) {
    const float4 quad = in[THREAD];
    out[THREAD] = quad.x + quad.y + quad.z + quad.w;
}

__global__ void add_to(int *sums, const int *terms, int n) {
    if (THREAD < n)
        sums[THREAD] += terms[THREAD];
}

__global__ void stride(int *out, int n, int step) {
    for (int i = THREAD; i < n; i += step)
        ((volatile int *)out)[i] = 1;
}

struct View {
    char tag;
    double scale;
    float *cells;
    short count;
};

namespace {
template <typename T> __global__ void by_struct(View view, T factor) {
    if (view.tag == -3 && view.scale == 2.5 && factor == T(0.25) && THREAD <= view.count)
        view.cells[THREAD] = 1;
}
} // namespace

#ifdef __CUDACC__
__global__ void staged(float *out) {
    __shared__ float tile[256];
    tile[threadIdx.x] = out[0];
    __syncthreads();
    out[0] = tile[255 - threadIdx.x % 256];
}

__global__ void neighbours(float *out, int at) {
    __shared__ float first[64], second[64], third[64];
    first[threadIdx.x] = second[threadIdx.x] = third[threadIdx.x] = out[0];
    __syncthreads();
    out[0] = first[at - 2] + second[at] + third[at - 2];
}

__global__ void carved(float *out, int at) {
    extern __shared__ float pool[];
    pool[at] = out[0];
    __syncthreads();
    out[0] = pool[threadIdx.x];
}

#if __CUDA_ARCH_LIST__ >= 900
__global__ void __cluster_dims__(2, 1, 1) paired(float *out) { out[0] = 1; }
#endif

template <typename Body> __global__ void each(Body body) { body(THREAD); }

static void fill(float *out) {
    each<<<1, 256>>>([=] __device__(int i) { out[i] = 1; });
}

void launch_templates(View view) {
    by_struct<<<1, 256>>>(view, 0.25f);
    by_struct<<<1, 256>>>(view, 0.25);
    fill(view.cells);
}
#endif
