# Every source is compiled once. The objects are then joined, with the CUDA runtime, into one whose
# only global names are gpulu_*, and both libgpulu.so and libgpulu.a are made from that.

file(GLOB_RECURSE sources CONFIGURE_DEPENDS api/*.c runtime/*.c ops/*.c backends/cpu/*.c support/*.c)
list(APPEND sources backends/probe.c)
file(GLOB cpu_sources CONFIGURE_DEPENDS backends/cpu/*.c)
set_source_files_properties(${cpu_sources} PROPERTIES COMPILE_OPTIONS
    $<$<NOT:$<CONFIG:Debug>>:$<IF:$<BOOL:${GPULU_SANITIZE}>,-O2,-O3>>)
# Only gemm and trsm may fuse a multiplication with an addition, as a BLAS does.
set_property(SOURCE backends/cpu/level3.c APPEND PROPERTY COMPILE_OPTIONS -ffp-contract=fast)
set(private_includes "${PROJECT_SOURCE_DIR}/include" "${CMAKE_CURRENT_SOURCE_DIR}")
set(definitions _GNU_SOURCE GPULU_HAVE_CUDA=${GPULU_HAVE_CUDA} GPULU_VERSION="${PROJECT_VERSION}")
# Not Threads::Threads, which a project in Fortran alone cannot find.
set(system_libraries pthread ${CMAKE_DL_LIBS} rt m)

add_library(gpulu_objects OBJECT ${sources})
target_include_directories(gpulu_objects PRIVATE ${private_includes})
target_compile_definitions(gpulu_objects PRIVATE ${definitions})
# Link-time optimization would bring the hidden names back. abidiff reads the types from -g.
target_compile_options(gpulu_objects PRIVATE
                       -fno-lto -fno-semantic-interposition -fvisibility=default
                       $<$<BOOL:${GPULU_BUILD_TESTS}>:-g>)
gpulu_warnings(gpulu_objects)
set(object_libraries gpulu_objects)
set(objects $<TARGET_OBJECTS:gpulu_objects>)
set(cudart "")

if(GPULU_HAVE_CUDA)
    file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS backends/cuda/*.c)
    target_sources(gpulu_objects PRIVATE ${cuda_sources})
    target_include_directories(gpulu_objects SYSTEM PRIVATE ${GPULU_CUDA_INCLUDE_DIRS})
    target_compile_definitions(gpulu_objects PRIVATE
                               GPULU_CUDA_LIBRARY_DIR="${GPULU_CUDA_LIBRARY_DIR}")

    file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS backends/cuda/*.cu)
    add_library(gpulu_kernels OBJECT ${kernel_sources})
    target_include_directories(gpulu_kernels PRIVATE ${private_includes} backends/cuda)
    set_target_properties(gpulu_kernels PROPERTIES
                          CUDA_STANDARD 17 CUDA_STANDARD_REQUIRED ON CUDA_SEPARABLE_COMPILATION OFF)
    # With these, the kernels' host code needs nothing from libstdc++.
    target_compile_options(gpulu_kernels PRIVATE -Xfatbin=-compress-all
                           -Xcompiler=-fno-exceptions,-fno-rtti,-fno-threadsafe-statics,-fno-lto)
    if(NOT CMAKE_CUDA_HOST_COMPILER MATCHES "clang")
        # objcopy cannot hide GCC's "unique" symbols.
        target_compile_options(gpulu_kernels PRIVATE -Xcompiler=-fno-gnu-unique)
    endif()
    gpulu_warnings(gpulu_kernels)
    list(APPEND object_libraries gpulu_kernels)
    list(APPEND objects $<TARGET_OBJECTS:gpulu_kernels>)
    set(cudart "${CUDA_cudart_static_LIBRARY}")
else()
    target_sources(gpulu_objects PRIVATE backends/no_cuda.c)
endif()

# Section groups are dissolved: otherwise the final link would drop ours for those of the same name
# in the program's own cudart, which our hidden symbols cannot reach. cudart comes first, so that its
# destructor runs after ours, which frees device memory when a plug-in is unloaded.
set(joined "${CMAKE_CURRENT_BINARY_DIR}/gpulu.o")
if(CMAKE_CONFIGURATION_TYPES)
    set(joined "${CMAKE_CURRENT_BINARY_DIR}/gpulu-$<CONFIG>.o") # needs CMake 3.20
endif()
string(REGEX REPLACE "\\.o$" "-unhidden.o" unhidden "${joined}") # for the drop-ins
add_custom_command(
    OUTPUT "${joined}" "${unhidden}"
    COMMAND "${CMAKE_C_COMPILER}" -r -nostdlib -fuse-ld=bfd -Wl,--force-group-allocation
            -o "${unhidden}" -Wl,--whole-archive ${cudart} -Wl,--no-whole-archive "${objects}"
    COMMAND "${CMAKE_OBJCOPY}" --wildcard --keep-global-symbol=gpulu_* "${unhidden}" "${joined}"
    DEPENDS ${object_libraries} ${objects}
    COMMENT "Joining the library's objects and hiding their private names"
    COMMAND_EXPAND_LISTS VERBATIM)
add_custom_target(gpulu_joined DEPENDS "${joined}")
set_target_properties(gpulu_joined PROPERTIES UNHIDDEN_OBJECT "${unhidden}")

add_library(gpulu SHARED "${joined}")
add_library(gpulu_static STATIC "${joined}")
foreach(target gpulu gpulu_static)
    add_library(gpulu::${target} ALIAS ${target})
    add_dependencies(${target} gpulu_joined)
    set_target_properties(${target} PROPERTIES OUTPUT_NAME gpulu LINKER_LANGUAGE C)
    target_include_directories(${target} INTERFACE
                               "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>"
                               "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
    target_link_libraries(${target} PRIVATE ${system_libraries})
endforeach()

# Gives a shared library libgpulu's name, exports and way of loading.
function(gpulu_link_as_libgpulu target)
    set(version_script "${PROJECT_SOURCE_DIR}/cmake/gpulu.map")
    set_target_properties(${target} PROPERTIES OUTPUT_NAME gpulu
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}
                          LINK_DEPENDS "${version_script}" INSTALL_RPATH "")
    target_link_options(${target} PRIVATE "-Wl,--version-script=${version_script}"
                        LINKER:--as-needed,-Bsymbolic-functions,-z,nodelete,-z,text
                        $<$<NOT:$<BOOL:${GPULU_SANITIZE}>>:LINKER:-z,defs>)
endfunction()
gpulu_link_as_libgpulu(gpulu)

# Completes gpulu_NAME, a drop-in that holds its own copy of the library and exports only what its
# folder's exports.map names.
function(gpulu_drop_in_with_library name)
    set(target gpulu_${name})
    set(version_script "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
    get_target_property(library_objects gpulu_joined UNHIDDEN_OBJECT)
    add_dependencies(${target} gpulu_joined)
    target_link_libraries(${target} PRIVATE "${library_objects}" pthread ${CMAKE_DL_LIBS} rt m)
    set_target_properties(${target} PROPERTIES
                          EXPORT_NAME ${name} LINK_DEPENDS "${version_script}" INSTALL_RPATH ""
                          VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
    target_link_options(${target} PRIVATE "-Wl,--version-script=${version_script}"
                        LINKER:-z,nodelete $<$<NOT:$<BOOL:${GPULU_SANITIZE}>>:LINKER:-z,defs>)
    # Where --as-needed is the default, the linker would drop the drop-in from a program that reaches
    # it only through another library or routine, such as pdgesvx.
    target_link_options(${target} INTERFACE LINKER:--no-as-needed)
    install(TARGETS ${target} EXPORT gpulu-targets)
endfunction()

# For our own tests and benchmark: the same objects, with nothing hidden.
add_library(gpulu_internal STATIC EXCLUDE_FROM_ALL ${objects})
add_library(gpulu::gpulu_internal ALIAS gpulu_internal)
set_target_properties(gpulu_internal PROPERTIES LINKER_LANGUAGE C)
target_include_directories(gpulu_internal INTERFACE ${private_includes})
target_compile_definitions(gpulu_internal INTERFACE ${definitions})
target_link_libraries(gpulu_internal INTERFACE ${system_libraries})
if(GPULU_HAVE_CUDA)
    target_include_directories(gpulu_internal SYSTEM INTERFACE ${GPULU_CUDA_INCLUDE_DIRS})
    target_link_libraries(gpulu_internal INTERFACE CUDA::cudart_static)
endif()

install(TARGETS gpulu gpulu_static EXPORT gpulu-targets)
install(DIRECTORY "${PROJECT_SOURCE_DIR}/include/" TYPE INCLUDE)
