// The protocol: takes the client's messages, keeps its documents, and answers from their reports.
// It does no linting and never blocks on any; lsp.c brings the reports.
#pragma once

#include "lint/lsp/view.h"

typedef enum { SERVER_NEW, SERVER_RUNNING, SERVER_SHUT_DOWN } ServerPhase;

typedef struct {
    int output;
    ServerPhase phase;
    bool has_exited;
    bool wants_reload; // files on disk have changed since the project was read
    Client client;
    Documents documents;
    json_t *waiting; // requests that wait for a lint of their document
    json_int_t requests_sent;
} Server;

Server server_start(int output);
void server_clear(Server *server);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Server, server_clear)

// Handles each whole message in `input`. Fails where the stream cannot be read any further.
bool server_receive(Server *server, GString *input, GError **error);
// Publishes a lint of the document's present text. Takes the report, which is NULL if all of it failed.
void server_publish(Server *server, Document *document, Report *report, const char *limits,
                    const char *failure);
void server_relint_all(Server *server);
