/* Compiles only if lib/python/xla.h agrees with the header of the JAX that is installed. */
#include <cstddef>
#include <type_traits>

#include "python/xla.h"
#include "xla/ffi/api/c_api.h"

/* Its name differs between releases. */
using XLA_FFI_Query = std::remove_pointer_t<decltype(XLA_FFI_CallFrame::extension_start)>;

#define SAME(ours, member, Theirs, their_member)                                                   \
    static_assert(offsetof(ours, member) == offsetof(XLA_FFI_##Theirs, their_member) &&            \
                  sizeof(decltype(ours::member)) ==                                                \
                      sizeof(decltype(XLA_FFI_##Theirs::their_member)))

static_assert(XLA_MAJOR == XLA_FFI_API_MAJOR && XLA_MINOR <= XLA_FFI_API_MINOR);
static_assert(int{XLA_QUERY_KIND} == XLA_FFI_Extension_Metadata);
static_assert(int{XLA_OUT_OF_MEMORY} == XLA_FFI_Error_Code_RESOURCE_EXHAUSTED);
static_assert(int{XLA_OTHER_FAILURE} == XLA_FFI_Error_Code_INTERNAL);

SAME(xla_head, query, CallFrame, extension_start);
SAME(xla_version, major, Api_Version, major_version);
SAME(xla_version, minor, Api_Version, minor_version);
SAME(xla_answer, version, Metadata, api_version);
SAME(xla_answer, traits, Metadata, traits);
SAME(xla_query, kind, Query, type);
SAME(xla_query, answer, Metadata_Extension, metadata);
SAME(xla_buffer, data, Buffer, data);
SAME(xla_buffers, count, Args, size);
SAME(xla_buffers, at, Args, args);
SAME(xla_buffers, count, Rets, size);
SAME(xla_buffers, at, Rets, rets);
SAME(xla_numbers, data, Array, data);
SAME(xla_attributes, at, Attrs, attrs);
SAME(xla_failure, message, Error_Create_Args, message);
SAME(xla_failure, code, Error_Create_Args, errc);
SAME(xla_stream_request, execution, Stream_Get_Args, ctx);
SAME(xla_stream_request, stream, Stream_Get_Args, stream);
SAME(xla_services, make_error, Api, XLA_FFI_Error_Create);
SAME(xla_services, get_stream, Api, XLA_FFI_Stream_Get);
SAME(xla_frame, services, CallFrame, api);
SAME(xla_frame, execution, CallFrame, ctx);
SAME(xla_frame, operands, CallFrame, args);
SAME(xla_frame, results, CallFrame, rets);
SAME(xla_frame, attributes, CallFrame, attrs);
