/* The little that we use of the binary interface between XLA and a foreign function. These are our
 * own declarations, so that building gpulu needs no JAX. Each structure ends with the last member
 * that we use. tests/python/xla_layout.cpp compares them with jaxlib's header. */
#ifndef GPULU_PYTHON_XLA_H
#define GPULU_PYTHON_XLA_H

#include <stddef.h>
#include <stdint.h>

/* The version of the interface that this describes. XLA refuses one that it cannot serve. */
enum { XLA_MAJOR = 0, XLA_MINOR = 3 };
enum { XLA_QUERY_KIND = 1 };
enum { XLA_OUT_OF_MEMORY = 8, XLA_OTHER_FAILURE = 13 };

/* How most structures start. */
typedef struct xla_head {
    size_t bytes;
    const struct xla_query *query;
} xla_head;

typedef struct xla_version {
    xla_head head;
    int major, minor;
} xla_version;

typedef struct xla_answer {
    size_t bytes;
    xla_version version;
    uint32_t traits;
} xla_answer;

/* When a handler is registered, XLA calls it with this and no work. */
typedef struct xla_query {
    size_t bytes;
    int kind;
    const void *next;
    xla_answer *answer;
} xla_query;

typedef struct xla_buffer {
    xla_head head;
    int type;
    void *data;
} xla_buffer;

typedef struct xla_buffers {
    xla_head head;
    int64_t count;
    const void *kinds;
    const xla_buffer *const *at;
} xla_buffers;

/* An attribute that is an array. */
typedef struct xla_numbers {
    int type;
    size_t count;
    const void *data;
} xla_numbers;

typedef struct xla_attributes {
    xla_head head;
    int64_t count;
    const void *kinds, *names;
    const xla_numbers *const *at;
} xla_attributes;

typedef struct xla_failure {
    xla_head head;
    const char *message;
    int code;
} xla_failure;

typedef struct xla_stream_request {
    xla_head head;
    void *execution;
    void *stream;
} xla_stream_request;

/* Each function returns an error of XLA's, or NULL. */
typedef struct xla_services {
    xla_head head;
    xla_version version;
    const void *unused_before;
    void *(*make_error)(xla_failure *failure);
    const void *unused_between[3];
    void *(*get_stream)(xla_stream_request *request);
} xla_services;

typedef struct xla_frame {
    xla_head head;
    const xla_services *services;
    void *execution;
    int stage;
    xla_buffers operands, results;
    xla_attributes attributes;
} xla_frame;

/* The handlers for arrays on the host and on a GPU. Their one attribute is an operator_call. In the
 * place of each array's address it has the number of its buffer, counted from 1 over the operands
 * and then the results. */
void *gpulu_python_xla_host(const xla_frame *frame);
void *gpulu_python_xla_device(const xla_frame *frame);

#endif
