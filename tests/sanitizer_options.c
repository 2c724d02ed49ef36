// Linked into sanitized programs. libclang gives a thread of its own a signal stack, which AddressSanitizer
// would take for its own and fail to unmap when that thread ends.
const char *__asan_default_options(void);

const char *__asan_default_options(void) {
    return "use_sigaltstack=0";
}
