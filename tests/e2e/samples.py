"""Small programs for tests that are about something other than the analysis."""

KERNEL = """\
__global__ void fill(float *v, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) v[i] = 1;
}
"""


def launching(*configurations: str) -> str:
    """A kernel on lines 1 to 4, and from line 5 on, one function a line that launches it."""
    return KERNEL + "".join(
        f"void run{index}(float *v, int n) {{ fill<<<{configuration}>>>(v, n); }}\n"
        for index, configuration in enumerate(configurations)
    )


RIGHT = "(n + 255) / 256, 256"
TOO_LARGE = "(n + 2047) / 2048, 2048"  # block-too-large
SWAPPED = "256, (n + 255) / 256"  # swapped-dims, with a fix
EDGE = "dim3(1, (n + 15) / 16), 16"  # grid-too-large, beyond the ordinary sizes

CLEAN = launching(RIGHT)
FAULTY = launching(TOO_LARGE)
# Parses in a few milliseconds.
NO_TOOLKIT = ("--cuda-path", "none")
