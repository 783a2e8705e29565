# The Python package's library: all of libgpulu, with the operators and XLA's handlers added. It has
# libgpulu's soname, so that the package's LAPACK drop-in can use it too. Only the wheel installs it.

add_library(gpulu_python SHARED operators.c xla.c)
get_target_property(library_objects gpulu_joined UNHIDDEN_OBJECT)
add_dependencies(gpulu_python gpulu_joined)
target_include_directories(gpulu_python PRIVATE "${PROJECT_SOURCE_DIR}/include" ..)
target_compile_definitions(gpulu_python PRIVATE _GNU_SOURCE)
target_link_libraries(gpulu_python PRIVATE "${library_objects}" pthread ${CMAKE_DL_LIBS} rt m)
gpulu_link_as_libgpulu(gpulu_python)
gpulu_warnings(gpulu_python)
if(NOT GPULU_BUILD_TESTS)
    set_target_properties(gpulu_python PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
