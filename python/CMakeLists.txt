# The wheel's build, which pyproject.toml names. It puts the library and its drop-ins into the package.

cmake_minimum_required(VERSION 3.18...3.25)
project(gpulu_wheel LANGUAGES C)

set(GPULU_PARTS lib/lapack lib/cusolver lib/python CACHE STRING "")
set(GPULU_FORTRAN OFF CACHE STRING "")
# That leaves out the root's own install rules.
add_subdirectory(.. gpulu EXCLUDE_FROM_ALL)
add_custom_target(libraries ALL)
add_dependencies(libraries gpulu_python gpulu_lapack)

# A wheel cannot hold links, so each library is one file. The LAPACK drop-in finds libgpulu beside
# itself.
set_target_properties(gpulu_lapack PROPERTIES BUILD_WITH_INSTALL_RPATH ON)
install(PROGRAMS $<TARGET_FILE:gpulu_python> DESTINATION gpulu RENAME libgpulu.so.1)
install(PROGRAMS $<TARGET_FILE:gpulu_lapack> DESTINATION gpulu RENAME libgpulu_lapack.so)
if(TARGET gpulu_cusolver)
    add_dependencies(libraries gpulu_cusolver)
    install(PROGRAMS $<TARGET_FILE:gpulu_cusolver> DESTINATION gpulu RENAME libgpulu_cusolver.so)
endif()
