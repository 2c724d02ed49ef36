// Reads the command line of cudalint-run.
#include "lint/runner/options.h"

#include <getopt.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define DEFAULT_TIMEOUT 30.0
#define DEFAULT_WATCHDOG 0.5
#define MAX_NUMBER 86400.0

static const struct option long_options[] = {
    {"root", required_argument, NULL, 'r'},        {"format", required_argument, NULL, 'f'},
    {"emit-repro", required_argument, NULL, 'e'},  {"device", required_argument, NULL, 'd'},
    {"timeout", required_argument, NULL, 't'},     {"watchdog", required_argument, NULL, 'w'},
    {"cuda-path", required_argument, NULL, 'c'},   {"jobs", required_argument, NULL, 'j'},
    {"check-device", no_argument, NULL, 'C'},      {"device-db", required_argument, NULL, 'D'},
    {"write-entry", required_argument, NULL, 'W'}, {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, 'V'},           {NULL, 0, NULL, 0},
};

void run_options_print_help(void) {
    printf(
        "Usage: cudalint-run [options] FINDINGS.json\n"
        "       cudalint-run --check-device [--device-db FILE] [--write-entry FILE]\n"
        "Replays the findings of `cudalint --format json` on a GPU. '-' reads them from standard input.\n\n"
        "  --root DIR          the counterpart of the folder that cudalint ran in (default: this one)\n"
        "  --format text|json\n"
        "  --emit-repro DIR    also write a standalone .cu for each finding\n"
        "  --device N          which GPU to use (default 0)\n"
        "  --timeout SECONDS   the limit for each replay process (default %g)\n"
        "  --watchdog SECONDS  how long a kernel must run to count as stuck (default %g)\n"
        "  --cuda-path DIR     the toolkit with nvcc and compute-sanitizer\n"
        "  -j, --jobs N        files to compile at a time (default: all cores)\n"
        "  --check-device      compare the device database with the GPU\n"
        "  --device-db FILE    add to or override the database that is compared\n"
        "  --write-entry FILE  write the GPU's limits as a file for --device-db\n"
        "  --help, --version\n\n"
        "Exit status: 0 if no finding stands or the database agrees, 1 otherwise, 2 on trouble.\n",
        DEFAULT_TIMEOUT, DEFAULT_WATCHDOG);
}

static bool read_seconds(const char *option, double *seconds, Note *error) {
    char *end = NULL;
    *seconds = strtod(optarg, &end);
    return (!*end && *seconds > 0 && *seconds <= MAX_NUMBER) ||
           note_set(error, "%s takes a number of seconds above 0 and up to a day, not '%s'", option, optarg);
}

static bool read_count(const char *option, int least, int *count, Note *error) {
    char *end = NULL;
    const long value = strtol(optarg, &end, 10);
    *count = (int)value;
    return (*optarg && !*end && value >= least && value == *count) ||
           note_set(error, "%s takes a whole number from %d, not '%s'", option, least, optarg);
}

static bool read_option(RunOptions *options, int letter, const char *word, Note *error) {
    switch (letter) {
    case 'r':
        options->root = optarg;
        return true;
    case 'e':
        options->repro_folder = optarg;
        return true;
    case 'c':
        options->cuda_path = optarg;
        return true;
    case 'D':
        options->device_db = optarg;
        return true;
    case 'W':
        options->entry_file = optarg;
        return true;
    case 'f':
        options->as_json = strcasecmp(optarg, "json") == 0;
        return options->as_json || strcasecmp(optarg, "text") == 0 ||
               note_set(error, "--format takes text or json, not '%s'", optarg);
    case 'd':
        return read_count("--device", 0, &options->device, error);
    case 'j':
        return read_count("--jobs", 1, &options->jobs, error);
    case 't':
        return read_seconds("--timeout", &options->timeout, error);
    case 'w':
        return read_seconds("--watchdog", &options->watchdog, error);
    case 'C':
        options->action = ACTION_CHECK_DEVICE;
        return true;
    case ':':
        return note_set(error, "%s needs a value", word);
    default:
        return note_set(error, "unknown option %s; see --help", word);
    }
}

bool run_options_read(RunOptions *options, int argc, char **argv, Note *error) {
    *options = (RunOptions){.root = ".",
                            .jobs = (int)sysconf(_SC_NPROCESSORS_ONLN),
                            .timeout = DEFAULT_TIMEOUT,
                            .watchdog = DEFAULT_WATCHDOG};
    for (int letter; (letter = getopt_long(argc, argv, ":hj:", long_options, NULL)) != -1;) {
        if (letter == 'h' || letter == 'V') {
            options->action = letter == 'h' ? ACTION_HELP : ACTION_VERSION;
            return true;
        }
        if (!read_option(options, letter, argv[optind - 1], error))
            return false;
    }
    options->findings = argv[optind];
    if (options->action == ACTION_CHECK_DEVICE)
        return optind == argc || note_set(error, "--check-device takes no findings file");
    if (options->device_db || options->entry_file)
        return note_set(error, "--device-db and --write-entry go with --check-device");
    return optind + 1 == argc || note_set(error, "name one findings file; see --help");
}
