// JSON messages behind Content-Length headers: the framing between editor, server and analyst.
#pragma once

#include <glib.h>
#include <jansson.h>
#include <stdbool.h>

typedef enum {
    RPC_INCOMPLETE, // more bytes are needed
    RPC_MESSAGE,
    RPC_NOT_JSON, // one message was dropped
    RPC_BROKEN,   // there is no telling where the next message starts
} RpcStatus;

// Appends what one read gives. Returns false at the end of the input.
bool rpc_receive(int fd, GString *input);
// Takes the first message off `input`. Sets the error for RPC_NOT_JSON and RPC_BROKEN.
RpcStatus rpc_take(GString *input, json_t **message, GError **error);
// Takes the message.
bool rpc_send(int fd, json_t *message);
