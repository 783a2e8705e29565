#include "magma.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>

#include "device.h"

static magma_stream magma;

void *magma_find(const char *name)
{
    char symbol[64];
    (void)snprintf(symbol, sizeof symbol, "magma_%s", name);
    void *found = dlsym(magma.file, symbol);
    if (found == NULL)
        give_up(dlerror());
    return found;
}

/* NULL, or why MAGMA cannot be used. */
static const char *load(void)
{
    const char *name = getenv("GPULU_MAGMA");
    int (*init)(void);
    void (*get_version)(void *major, void *minor, void *micro);
    void (*create_queue)(int device, cudaStream_t stream, void *cublas, void *cusparse,
                         void **queue, const char *function, const char *file, int line);
    magma.file = dlopen(name != NULL && *name ? name : "libmagma.so", RTLD_NOW | RTLD_LOCAL);
    if (magma.file == NULL)
        return dlerror();
    *(void **)&init = magma_find("init");
    *(void **)&get_version = magma_find("version");
    *(void **)&create_queue = magma_find("queue_create_from_cuda_internal");

    /* Each number has room for 64 bits. A build with 32-bit integers writes only the first half. */
    int32_t version[3][2] = {{-1, -1}, {-1, -1}, {-1, -1}};
    get_version(version[0], version[1], version[2]);
    if (version[0][1] != -1)
        return "it was built with 64-bit integers";
    if (init() != 0)
        return "magma_init failed";
    device_require(cudaStreamCreateWithFlags(&magma.stream, cudaStreamNonBlocking),
                   "creating a stream");
    create_queue(0, magma.stream, NULL, NULL, &magma.queue, __func__, __FILE__, __LINE__);
    if (magma.queue == NULL)
        return "it could not create a queue";
    printf("MAGMA is version %d.%d.%d.\n", version[0][0], version[1][0], version[2][0]);
    return NULL;
}

const magma_stream *magma_open(void)
{
    static bool tried;
    if (!tried) {
        tried = true;
        const char *reason = load();
        if (reason != NULL)
            printf("MAGMA is left out: %s. GPULU_MAGMA can name its library.\n", reason);
    }
    return magma.queue != NULL ? &magma : NULL;
}
