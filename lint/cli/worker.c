// Runs the analysis on a thread with a large stack, one job after another.
#include "lint/cli/worker.h"

#include "lint/report/codec.h"
#include "lint/support/stopwatch.h"

#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/socket.h>

// The interpreter and the solver recurse as deeply as the user's code nests. Untouched pages cost nothing.
enum { STACK_BYTES = 256 << 20 };

typedef struct {
    int socket;
    Analyse analyse;
    const GPtrArray *works;
} Service;

static json_t *answer_for(const Service *service, Front *front, const LintJob *job) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Report) report = service->analyse(front, job, &error);
    if (report)
        return json_pack("{so}", "report", report_pack(report));
    g_autofree char *escaped = g_strescape(error->message, NULL);
    return json_pack("{ss}", "failure", escaped);
}

static void *serve(void *data) {
    const Service *service = data;
    g_autoptr(Front) front = front_new();
    FILE *out = fdopen(service->socket, "w");
    if (!out)
        return NULL;
    unsigned index = 0;
    while (recv(service->socket, &index, sizeof index, MSG_WAITALL) == sizeof index) {
        const Work *work = service->works->pdata[index];
        const Stopwatch started = stopwatch_start();
        json_auto_t *answer = answer_for(service, front, work->job);
        stopwatch_log(started, "job", work->job->path);
        json_dumpf(answer, out, JSON_COMPACT);
        fputc('\n', out);
        fflush(out);
    }
    fclose(out);
    return NULL;
}

// Under a cap on address space, most of it must be left for the parse.
static size_t stack_size(void) {
    enum { SHARE = 16 };
    struct rlimit cap;
    return getrlimit(RLIMIT_AS, &cap) == 0 ? MIN(STACK_BYTES, cap.rlim_cur / SHARE) : STACK_BYTES;
}

void worker_main(int socket, Analyse analyse, const GPtrArray *works) {
    Service service = {socket, analyse, works};
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_size());
    mallopt(M_ARENA_MAX, 1); // one thread runs at a time, and each further arena takes 64 MiB of addresses
    if (pthread_create(&thread, &attributes, serve, &service) == 0)
        pthread_join(thread, NULL);
    else
        serve(&service);
    pthread_attr_destroy(&attributes);
    exit(EXIT_SUCCESS);
}

void worker_read_answer(const GString *answer, Work *work) {
    json_auto_t *json = json_loadb(answer->str, answer->len, 0, NULL);
    const char *failure = json_string_value(json_object_get(json, "failure"));
    work->report = report_unpack(json_object_get(json, "report"));
    if (!work->report)
        work->failure = failure
                            ? g_strcompress(failure)
                            : g_strdup_printf("%s: the analysis gave an incomplete report", work->job->path);
}
