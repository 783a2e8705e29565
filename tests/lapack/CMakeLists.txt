# Tests of the LAPACK drop-in.

if(NOT TARGET gpulu_lapack)
    return()
endif()

function(lapack_test name)
    add_test(NAME lapack.${name} COMMAND ${ARGN})
    set_tests_properties(lapack.${name} PROPERTIES
                         SKIP_RETURN_CODE 77 TIMEOUT 300 ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endfunction()

# The other tests' matrices are mostly small, and so stay on the CPU even beside a GPU.
function(lapack_gpu_test name)
    gpulu_add_gpu_test(lapack.gpu.${name} ${ARGN})
    set_tests_properties(lapack.gpu.${name} PROPERTIES TIMEOUT 600)
endfunction()
set(on_gpu "${CMAKE_CURRENT_SOURCE_DIR}/on_gpu.sh" $<TARGET_FILE:has_gpu>)

# Everything is linked, used or not, because the order of the libraries is what is tested.
function(lapack_links target)
    target_compile_definitions(${target} PRIVATE _GNU_SOURCE)
    target_link_options(${target} PRIVATE LINKER:--no-as-needed)
    target_link_libraries(${target} PRIVATE ${ARGN} pthread ${CMAKE_DL_LIBS} m)
    gpulu_warnings(${target})
endfunction()

lapack_test(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.sh" $<TARGET_FILE:gpulu_lapack>)

add_executable(lapack_crossover crossover.c)
lapack_links(lapack_crossover)
lapack_test(crossover lapack_crossover libopenblas.so.0 $<TARGET_FILE:gpulu_lapack> 128)

# ---- LAPACK's own test programs ----

find_path(GPULU_LAPACK_TESTS xlintstd DOC "The folder of LAPACK's test programs"
          PATHS /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack NO_DEFAULT_PATH)
set(preload $<TARGET_FILE:gpulu_lapack>)
if(GPULU_SANITIZE)
    set(preload "${gpulu_asan_runtime}:${preload}")
endif()
set(xlintst "${CMAKE_CURRENT_SOURCE_DIR}/xlintst.sh" "${GPULU_LAPACK_TESTS}")
foreach(type s d c z)
    lapack_test(xlintst${type} ${xlintst} ${type} "${preload}")
    if(GPULU_LAPACK_TESTS)
        lapack_gpu_test(xlintst${type} ${on_gpu} ${xlintst} ${type} "${preload}" "0 1 5 70" 2)
    endif()
    # Debian keeps the reference LAPACK beside the programs. Its gesv calls getrf_ and getrs_ back.
    lapack_test(xlintst${type}_beside_reference ${xlintst} ${type} "${preload}" "0 1 3 5 10" 2)
    set_property(TEST lapack.xlintst${type}_beside_reference APPEND PROPERTY ENVIRONMENT
                 GPULU_LAPACK_MIN_N=5 "LD_LIBRARY_PATH=${GPULU_LAPACK_TESTS}")
endforeach()

# ---- A program that reaches the drop-in only through its LAPACK ----

find_library(GPULU_HOST_LAPACK lapack DOC "A shared LAPACK for the drop-in to stand beside")
if(GPULU_HOST_LAPACK)
    # As on Ubuntu: the linker starts with --as-needed, ahead of every target's options.
    string(APPEND CMAKE_EXE_LINKER_FLAGS " -Wl,--as-needed")
    add_executable(lapack_indirect indirect.c)
    target_link_libraries(lapack_indirect PRIVATE gpulu::lapack "${GPULU_HOST_LAPACK}")
    gpulu_warnings(lapack_indirect)
    set(indirect "${CMAKE_CURRENT_SOURCE_DIR}/indirect.sh")
    lapack_test(cmake_target_keeps_the_drop_in "${indirect}" served $<TARGET_FILE:lapack_indirect>)
    lapack_test(log_says_why_there_is_no_gpu "${indirect}" no_gpu $<TARGET_FILE:lapack_indirect>)
    lapack_gpu_test(weak_fp64 "${indirect}" weak_fp64 $<TARGET_FILE:lapack_indirect>
                    $<TARGET_FILE:has_gpu>)
    lapack_test(documented_link_line "${indirect}" documented $<TARGET_FILE:gpulu_lapack>
                "${CMAKE_C_COMPILER}" ${gpulu_sanitizers})
else()
    lapack_test(indirect sh -c "echo 'skipped: install libopenblas-dev or liblapack-dev' && exit 77")
endif()

# ---- Our own ----

find_library(GPULU_CMOCKA cmocka)
if(NOT GPULU_CMOCKA)
    lapack_test(contract sh -c "echo 'skipped: install libcmocka-dev' && exit 77")
    return()
endif()

add_library(lapack_spy SHARED spy_lapack.c)
add_library(lapack_wrapper SHARED wrapper.c)
add_library(lapack_plugin MODULE plugin.c)
add_executable(lapack_contract contract.c)
add_executable(lapack_beside_host routing.c)
add_executable(lapack_alone routing.c)
add_executable(lapack_scopes scopes.c)
lapack_links(lapack_spy)
lapack_links(lapack_wrapper)
lapack_links(lapack_plugin lapack_spy)
lapack_links(lapack_contract gpulu_lapack ${GPULU_CMOCKA})
lapack_links(lapack_beside_host gpulu_lapack lapack_spy gpulu ${GPULU_CMOCKA})
lapack_links(lapack_alone gpulu_lapack gpulu ${GPULU_CMOCKA})
lapack_links(lapack_scopes lapack_wrapper gpulu_lapack ${GPULU_CMOCKA})
target_compile_definitions(lapack_beside_host PRIVATE HAVE_SPY=1)
target_compile_definitions(lapack_alone PRIVATE HAVE_SPY=0)
target_compile_definitions(lapack_scopes PRIVATE PLUGIN="$<TARGET_FILE:lapack_plugin>")
add_dependencies(lapack_scopes lapack_plugin)

if(GPULU_HOST_LAPACK)
    add_executable(lapack_not_finite not_finite.c)
    lapack_links(lapack_not_finite gpulu_lapack "${GPULU_HOST_LAPACK}" gpulu ${GPULU_CMOCKA})
    lapack_test(not_finite lapack_not_finite)
    lapack_gpu_test(not_finite ${on_gpu} $<TARGET_FILE:lapack_not_finite>)
else()
    lapack_test(not_finite sh -c "echo 'skipped: install libopenblas-dev or liblapack-dev' && exit 77")
endif()

lapack_test(contract lapack_contract)
lapack_gpu_test(contract ${on_gpu} $<TARGET_FILE:lapack_contract>)
lapack_test(scopes lapack_scopes)
set(either missing_gpu_falls_back failure_before_writing_falls_back failure_while_writing_gives_nan
           streams_what_does_not_fit)
foreach(name ${either} default_rule_splits_by_size without_a_gpu_the_host_gets_everything
             getrs_rule_depends_on_both_sizes min_n_is_the_whole_rule bad_min_n_is_ignored
             raises_no_floating_point_exception)
    lapack_test(beside_host.${name} lapack_beside_host ${name})
endforeach()
foreach(name ${either} serves_small_calls_from_many_threads bad_argument_without_xerbla_returns)
    lapack_test(alone.${name} lapack_alone ${name})
endforeach()

# ---- Plug-ins with a LAPACK each ----

add_library(lapack_other_spy SHARED spy_lapack.c)
add_library(lapack_on_load MODULE on_load.c)
foreach(name other_plugin linked_plugin other_linked_plugin)
    add_library(lapack_${name} MODULE plugin.c)
endforeach()
add_executable(lapack_two_plugins two_plugins.c)
add_executable(lapack_loader_lock loader_lock.c)
lapack_links(lapack_other_spy)
lapack_links(lapack_on_load)
lapack_links(lapack_other_plugin lapack_other_spy)
lapack_links(lapack_linked_plugin gpulu_lapack lapack_spy)
lapack_links(lapack_other_linked_plugin gpulu_lapack lapack_other_spy)
lapack_links(lapack_two_plugins ${GPULU_CMOCKA})
lapack_links(lapack_loader_lock gpulu_lapack ${GPULU_CMOCKA})
set_target_properties(lapack_loader_lock PROPERTIES ENABLE_EXPORTS ON)
target_compile_definitions(lapack_loader_lock PRIVATE
                           PLUGIN="$<TARGET_FILE:lapack_plugin>"
                           OTHER_PLUGIN="$<TARGET_FILE:lapack_other_plugin>"
                           ON_LOAD="$<TARGET_FILE:lapack_on_load>")

lapack_test(two_plugins.preloaded env "LD_PRELOAD=${preload}" $<TARGET_FILE:lapack_two_plugins>
            $<TARGET_FILE:lapack_plugin> $<TARGET_FILE:lapack_other_plugin>)
lapack_test(two_plugins.linked lapack_two_plugins
            $<TARGET_FILE:lapack_linked_plugin> $<TARGET_FILE:lapack_other_linked_plugin>)
lapack_test(loader_lock lapack_loader_lock)

# ---- The log's closing line ----

set(counts "${CMAKE_CURRENT_SOURCE_DIR}/counts.sh" "${preload}")
add_executable(lapack_counted counted.c)
lapack_links(lapack_counted lapack_spy)
lapack_test(counts.none ${counts} 0 0 $<TARGET_FILE:lapack_counted> none)
lapack_test(counts.calls env GPULU_LAPACK_MIN_N=2 ${counts} 2 3 $<TARGET_FILE:lapack_counted> calls)
lapack_test(counts.fork env GPULU_LAPACK_MIN_N=2 ${counts} 0 1 $<TARGET_FILE:lapack_counted> fork)

# ---- The other names ----

add_executable(lapack_run_plugin run_plugin.c)
lapack_links(lapack_run_plugin)
set_target_properties(lapack_run_plugin PROPERTIES ENABLE_EXPORTS ON)
set(run_plugin $<TARGET_FILE:lapack_run_plugin>)

add_library(lapack_names MODULE names.c)
lapack_links(lapack_names ${GPULU_CMOCKA})
target_compile_definitions(lapack_names PRIVATE HAS_LAPACK=0)
set(all_names ${run_plugin} $<TARGET_FILE:lapack_names>
    ?_ ?_64_ scipy_?_ scipy_?_64_ LAPACKE_? LAPACKE_?_work)
lapack_test(names.alone ${counts} some 0 ${all_names})
lapack_gpu_test(names ${on_gpu} env "LD_PRELOAD=${preload}" ${all_names})

add_library(lapack_names_object OBJECT names.c)
lapack_links(lapack_names_object)
target_compile_definitions(lapack_names_object PRIVATE HAS_LAPACK=1)

# Small calls by these names go to the plug-in's library, unless GPULU_LAPACK_MIN_N sends gpulu the
# good ones.
function(test_names_beside name library)
    set(plugin lapack_names_${name})
    add_library(${plugin} MODULE $<TARGET_OBJECTS:lapack_names_object>)
    lapack_links(${plugin} ${library} ${GPULU_CMOCKA})
    set(command ${run_plugin} $<TARGET_FILE:${plugin}> ${ARGN})
    lapack_test(names.${name}.passed_on ${counts} 0 some ${command})
    lapack_test(names.${name}.served env GPULU_LAPACK_MIN_N=0 ${counts} some some ${command})
endfunction()

function(test_renamed_lapack name prefix suffix integer)
    add_library(lapack_${name} SHARED renamed_lapack.c)
    lapack_links(lapack_${name})
    target_compile_definitions(lapack_${name} PRIVATE "HOST_LAPACK=\"${GPULU_HOST_LAPACK}\""
                               PREFIX=${prefix} SUFFIX=${suffix} INTEGER=${integer})
    test_names_beside(${name} lapack_${name} ${prefix}?${suffix})
endfunction()

if(GPULU_HOST_LAPACK)
    test_renamed_lapack(ilp64 "" _64_ int64_t)
    test_renamed_lapack(scipy_wheel scipy_ _ int32_t)
    test_renamed_lapack(numpy_wheel scipy_ _64_ int64_t)
else()
    lapack_test(names.wheels sh -c "echo 'skipped: install libopenblas-dev or liblapack-dev' && exit 77")
endif()

find_library(GPULU_HOST_LAPACKE lapacke DOC "A shared LAPACKE for the drop-in to stand beside")
if(GPULU_HOST_LAPACKE)
    test_names_beside(lapacke "${GPULU_HOST_LAPACKE}" LAPACKE_? LAPACKE_?_work)
else()
    lapack_test(names.lapacke sh -c "echo 'skipped: install liblapacke-dev' && exit 77")
endif()
