# libgpulu_cusolver, the drop-in. It holds its own hidden copy of the library's objects.

if(NOT GPULU_HAVE_CUDA)
    return()
endif()

# The emulator's tests link these with a lookup of their own.
add_library(gpulu_cusolver_objects OBJECT
            dispatch.c enqueue.c entry_points.c size_rule.c ../drop_in/log.c)
target_include_directories(gpulu_cusolver_objects PUBLIC "${PROJECT_SOURCE_DIR}/include" ..)
target_compile_definitions(gpulu_cusolver_objects PUBLIC _GNU_SOURCE
                           PRIVATE "DROP_IN_NAME=\"cuSOLVER and cuBLAS\"")
gpulu_warnings(gpulu_cusolver_objects)

add_library(gpulu_cusolver SHARED ../drop_in/lookup.c)
add_library(gpulu::cusolver ALIAS gpulu_cusolver)
target_link_libraries(gpulu_cusolver PRIVATE gpulu_cusolver_objects)
gpulu_warnings(gpulu_cusolver)
gpulu_drop_in_with_library(cusolver)
