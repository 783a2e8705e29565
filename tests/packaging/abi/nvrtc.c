/* Compiles a text with NVRTC, and prints the log. Usage: nvrtc_compile TEXT OPTION... */
#include <nvrtc.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    nvrtcProgram program = NULL;
    size_t length = 0;
    if (argc < 2 || nvrtcCreateProgram(&program, argv[1], NULL, 0, NULL, NULL) != NVRTC_SUCCESS)
        return EXIT_FAILURE;
    const nvrtcResult result = nvrtcCompileProgram(program, argc - 2, (const char **)argv + 2);
    nvrtcGetProgramLogSize(program, &length);
    char *log = malloc(length);
    if (log && nvrtcGetProgramLog(program, log) == NVRTC_SUCCESS)
        fputs(log, stdout);
    free(log);
    nvrtcDestroyProgram(&program);
    return result == NVRTC_SUCCESS ? EXIT_SUCCESS : EXIT_FAILURE;
}
