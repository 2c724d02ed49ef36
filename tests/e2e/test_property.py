"""The quick run of the property tests, and checks that their oracle can tell a fault from none."""

import sys

from harness import CUDALINT, ROOT, ProjectTest, needs

sys.path.append(str(ROOT / "tests" / "property"))

import agreement
from oracle import COMPILER, Oracle, Request

PROGRAM = """
__global__ void kernel0(float *v, int n, int m, int k) {
    __shared__ float tile[2][4];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i <= n) v[i] = tile[0][m];
    while (k == 2) {
    }
}
void run0(int n, int m, int k) {
    float *v;
    cudaMalloc(&v, n * sizeof(float));
    kernel0<<<n / 4, 8>>>(v, n, m, k);
}
"""


@needs(COMPILER)
class Property(ProjectTest):
    def test_proofs_and_witnesses_agree_with_the_cpu(self):
        count = 500
        tally = agreement.check(CUDALINT, range(count))
        self.assertFalse(tally.disagreements, "\n" + "\n".join(tally.disagreements))
        # An analysis that proved and reported nothing would agree too.
        self.assertEqual(tally.counts["programs"], count)
        self.assertGreater(tally.counts["proved safe"], count / 3)
        self.assertGreater(tally.counts["witnesses confirmed"], count / 5)
        self.assertGreater(tally.counts["seen to overrun, and reported"], tally.counts["seen to overrun"] / 2)

    def test_the_oracle_tells_each_outcome(self):
        expected = {
            Request("all", 0, (4, 1, 1)): "overrun",
            Request("all", 0, (3, 1, 1)): "refusal",
            Request("thread", 0, (4, 1, 1), thread=(4, 0, 0), offset=16): "overrun",
            Request("thread", 0, (4, 1, 1), thread=(4, 0, 0), offset=20): "overrun-elsewhere",
            Request("thread", 0, (4, 1, 1), thread=(3, 0, 0)): "clean",
            Request("thread", 0, (4, 1, 1), thread=(8, 0, 0)): "no-such-thread",
            Request("thread", 0, (4, 4, 1), offset=16): "overrun",
            Request("thread", 0, (4, 1, 2)): "endless",
            Request("touch", 0, (4, 1, 1), buffer="v", offset=12): "touched",
        }
        replies = Oracle(self.dir, PROGRAM, [0]).ask(list(expected))
        self.assertEqual([reply.outcome for reply in replies], list(expected.values()))

    def test_the_oracle_finds_a_tail(self):
        oracle = Oracle(self.dir, PROGRAM.replace("n / 4", "n / 8"), [0])
        (reply,) = oracle.ask([Request("touch", 0, (9, 1, 1), buffer="v", offset=32)])
        self.assertEqual(reply.outcome, "untouched")
