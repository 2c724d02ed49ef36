// For a file with a __shared__ object that has a constructor, which clang's own attribute refuses.
#pragma once
#pragma clang system_header

#undef __shared__
#define __shared__ __attribute__((annotate("cudalint.shared")))
