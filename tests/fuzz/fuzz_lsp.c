// A client's stream. It is served once as it is, to try the framing, and once with each line framed as a
// message, since a mutation seldom keeps a Content-Length true. A blank line ends the lints that are due.
#include "tests/fuzz/fuzz.h"

#include "lint/lsp/server.h"

#include <fcntl.h>
#include <unistd.h>

static Report *report_for(const char *file) {
    Report *report = report_new();
    fuzz_add_finding(report, file);
    LaunchEntry *launch = report_add_launch(report);
    launch->place = (Place){g_strdup(file), 1, 3, 1, 25};
    launch->kernel = g_strdup("scale");
    launch->grid[0] = g_strdup("(größe + 255) / 256 + a formula that is too long for a hint");
    launch->block[1] = g_strdup("256");
    return report;
}

static void end_lints(Server *server) {
    for (Document *document; (document = documents_next(&server->documents));) {
        document->urgency = 0;
        server_publish(server, document, report_for(document->path), "limits\n", "a second job failed");
    }
    g_assert_cmpuint(json_array_size(server->waiting), ==, 0);
}

static void serve_lines(Server *server, const char *text) {
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) input = g_string_new(NULL);
    for (char **line = lines; *line; line++) {
        g_string_printf(input, "Content-Length: %zu\r\n\r\n%s", strlen(*line), *line);
        if (**line)
            g_assert_true(server_receive(server, input, NULL));
        else
            end_lints(server);
    }
    end_lints(server);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const int output = open("/dev/null", O_WRONLY);
    g_autoptr(GString) input = g_string_new_len((const char *)data, (gssize)size);
    g_auto(Server) by_line = server_start(output);
    serve_lines(&by_line, input->str);
    g_auto(Server) as_it_is = server_start(output);
    server_receive(&as_it_is, input, NULL);
    close(output);
    return 0;
}
