#include "options.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "array.h"
#include "suites.h"

static const char usage[] =
    "usage: gpulu_bench SUITE[:CASE]... [files FILE.mtx...] [options]\n"
    "  --types sdcz        only these types\n"
    "  --sizes 256,512     only these sizes. 2:160 is a range, and 2:160:3 has a step. NxM also\n"
    "                      gives the columns (shapes), the leading dimension (awkward), the count\n"
    "                      (batches), the depth (gemm:update) or log10 of the condition number\n"
    "                      (accuracy, refined:fallback)\n"
    "  --seconds S         time to spend on each median of 3 to 50 runs (default 0.1). Fewer\n"
    "                      than 3 do if two in a row take over 2 ms and agree to 2%\n"
    "  --tune NAME=V,...   a variant with these constants of lib/tuning.h; repeat it to compare\n"
    "                      several; an empty one is the default\n"
    "  --csv FILE          append the results\n"
    "  --no-peer           time gpulu alone\n"
    "  --no-check          compute no residuals\n"
    "  --trace             print each case's time by kernel and stream\n"
    "  --trace-file FILE   also write every kernel's start and duration as CSV\n"
    "MAGMA is a peer where libmagma.so, or the file that GPULU_MAGMA names, can be opened.\n"
    "GPULU_BASELINE can name another libgpulu.so as a peer for files and middle.\n"
    "The exit status is 1 if a call fails or takes the wrong path, or a residual is too large.\n"
    "Suites and their cases (\"all\" runs every one):\n";

static void insist(bool holds, const char *complaint, const char *value)
{
    if (holds)
        return;
    (void)fprintf(stderr, "gpulu_bench: %s: '%s' (see --help)\n", complaint, value);
    exit(2);
}

/* The number after `mark` if the text continues with that, and otherwise `absent`. */
static int64_t number_after(char mark, char **text, int64_t absent)
{
    return **text == mark ? strtoll(*text + 1, text, 10) : absent;
}

/* Each item is FIRST[:LAST[:STEP]][xSECOND]. */
static void parse_sizes(const char *text, size *sizes)
{
    const int64_t limit = 1 << 24;
    int count = 0;
    for (const char *rest = text;;) {
        char *end = NULL;
        const int64_t first = strtoll(rest, &end, 10);
        const int64_t last = number_after(':', &end, first);
        const int64_t step = number_after(':', &end, 1);
        const int64_t second = number_after('x', &end, 0);
        insist(first > 0 && first <= last && last < limit && step > 0 && step < limit &&
                   second >= 0 && second < limit && (*end == ',' || *end == '\0'),
               "sizes must be like 256,512 or 2:160:3 or 64x1000", text);
        for (int64_t n = first; n <= last; n += step) {
            insist(count < MOST_WANTED_SIZES, "too many sizes", text);
            sizes[count++] = (size){n, second};
        }
        sizes[count].n = 0;
        if (*end == '\0')
            return;
        rest = end + 1;
    }
}

static void take_option(options *o, int letter, const char *value)
{
    char *end = NULL;
    switch (letter) {
    case 't':
        insist(*value && strspn(value, TYPE_LETTERS) == strlen(value),
               "types must be letters of " TYPE_LETTERS, value);
        o->types = value;
        break;
    case 'n':
        parse_sizes(value, o->sizes);
        break;
    case 's':
        o->seconds = strtod(value, &end);
        insist(end != value && *end == '\0' && o->seconds >= 0, "not a number of seconds", value);
        break;
    case 'v':
        insist(o->variant_count < MOST_CHOICES, "too many variants", value);
        o->variants[o->variant_count++] = value;
        break;
    case 'c':
        o->csv_file = value;
        break;
    case 'P':
        o->peer = false;
        break;
    case 'C':
        o->check = false;
        break;
    case 'f':
    case 'r':
        o->trace_file = letter == 'f' ? value : o->trace_file;
        o->trace = true;
        break;
    case 'h':
        printf("%s", usage);
        suites_list();
        exit(0);
    default:
        exit(2);
    }
}

options options_parse(int argc, char **argv)
{
    static const struct option known[] = {{"types", required_argument, NULL, 't'},
                                          {"sizes", required_argument, NULL, 'n'},
                                          {"seconds", required_argument, NULL, 's'},
                                          {"tune", required_argument, NULL, 'v'},
                                          {"csv", required_argument, NULL, 'c'},
                                          {"trace-file", required_argument, NULL, 'f'},
                                          {"no-peer", no_argument, NULL, 'P'},
                                          {"no-check", no_argument, NULL, 'C'},
                                          {"trace", no_argument, NULL, 'r'},
                                          {"help", no_argument, NULL, 'h'},
                                          {NULL, 0, NULL, 0}};
    options o = {.seconds = 0.1, .peer = true, .check = true};
    for (int letter; (letter = getopt_long(argc, argv, "", known, NULL)) != -1;)
        take_option(&o, letter, optarg);
    insist(optind < argc, "name a suite, such as", "getrf");
    for (int k = optind; k < argc && o.files == NULL; k++) {
        insist(suites_know(argv[k]), "no such suite", argv[k]);
        insist(o.suite_count < MOST_CHOICES, "too many suites", argv[k]);
        o.suites[o.suite_count++] = argv[k];
        if (strcmp(argv[k], "files") == 0 || strcmp(argv[k], "files:getrf") == 0) {
            o.files = argv + k + 1;
            o.file_count = argc - k - 1;
            insist(o.file_count > 0, "name Matrix Market files after", argv[k]);
        }
    }
    for (int k = 0; k < o.file_count; k++)
        insist(access(o.files[k], R_OK) == 0, "cannot read", o.files[k]);
    if (o.variant_count == 0)
        o.variants[o.variant_count++] = "";
    return o;
}
