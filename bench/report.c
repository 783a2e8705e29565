#include "report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "summary.h"

/* LAPACK's threshold for scaled residuals. */
static const double residual_limit = 30;
/* For a peer's inverse that need only be roughly right. */
static const double loose_residual_limit = 1e4;
static const double mebibyte = 1 << 20;
static const double host_bytes_target = 1 << 30;
/* Targets for getrf's rate at gemm_share_order, over the best of gemm:square and of gemm:update. */
static const double square_share_target = 0.8;
static const double update_share_target = 0.88;
static const int64_t gemm_share_order = 32768;

/* Speed-ups of one variant over one peer. */
typedef struct score {
    int count;
    double log_sum, least;
    char least_case[96];
} score;

static const options *settings;
static FILE *csv_file;
static const char *gpu_name;
static int fault_count;
static score scores[MOST_CHOICES][MOST_PEERS];
static double workspace_shares[MOST_CHOICES];
/* The rates that those shares are made of, in s and d. */
static double square_rates[2], update_rates[2], getrf_rates[2][MOST_CHOICES];

void report_start(const options *o, FILE *csv, const char *gpu)
{
    settings = o;
    csv_file = csv;
    gpu_name = gpu;
    printf("%s. Times are medians in ms; r is the scaled residual.\n", gpu);
    for (int v = 0; v < o->variant_count; v++)
        if (o->variant_count > 1 || *o->variants[v] != '\0')
            printf("[%d] %s\n", v, *o->variants[v] != '\0' ? o->variants[v] : "default");
    if (csv != NULL && fseek(csv, 0, SEEK_END) == 0 && ftell(csv) == 0)
        (void)fprintf(csv,
                      "suite,case,type,rows,cols,ld,count,nrhs,condition,variant,path,kernel,ms,"
                      "tflops,residual,backward_error,forward_error,iterations,"
                      "workspace_bytes,limit_bytes,device_bytes,host_bytes,peer,peer_ms,"
                      "peer_residual,peer_backward_error,peer_forward_error,speedup,gpu\n");
}

static void describe(const problem *p, char *text, size_t length)
{
    char more[32] = "";
    if (p->cols != p->rows)
        (void)snprintf(more, sizeof more, "x%lld", (long long)p->cols);
    else if (p->ld != p->rows)
        (void)snprintf(more, sizeof more, " ld %lld", (long long)p->ld);
    else if (p->count > 1)
        (void)snprintf(more, sizeof more, " x %lld", (long long)p->count);
    else if (p->condition > 0)
        (void)snprintf(more, sizeof more, " cond %.0e", p->condition);
    (void)snprintf(text, length, "%c %lld%s%s%s", TYPE_LETTERS[p->type], (long long)p->rows, more,
                   p->file != NULL ? " " : "", p->file != NULL ? p->file_name : "");
}

void report_label(const series *s, const problem *p, char *label, size_t length)
{
    char shape[64];
    describe(p, shape, sizeof shape);
    (void)snprintf(label, length, "%s:%s %s", s->suite, s->name, shape);
}

static void print_if_known(const char *before, int digits, double value, const char *after)
{
    if (!isnan(value))
        printf(" %s%.*g%s", before, digits, value, after);
}

static void fault(const char *text)
{
    printf(" *** %s ***", text);
    fault_count++;
}

static void print_errors(const measurement *m, double limit)
{
    print_if_known("r=", 2, m->residual, "");
    print_if_known("backward=", 2, m->backward_error, "");
    print_if_known("forward=", 2, m->forward_error, "");
    print_if_known("iterations=", 4, m->iterations, "");
    if (m->failure[0] != '\0') {
        printf(" FAILED");
        fault(m->failure);
    } else if (m->residual >= limit) {
        fault("BAD RESIDUAL");
    }
}

void report_peer(const series *s, int peer, const measurement *m)
{
    printf(" | %s", s->peers[peer].who->name);
    print_if_known("", 4, m->seconds * 1e3, "");
    const bool loose = s->operation == INVERT && s->peers[peer].who->loose_inverse;
    print_errors(m, loose ? loose_residual_limit : residual_limit);
    (void)fflush(stdout);
}

static void write_numbers(const double *values, size_t count, int digits)
{
    for (size_t k = 0; k < count; k++)
        if (isnan(values[k]))
            (void)fputc(',', csv_file);
        else
            (void)fprintf(csv_file, "%.*g,", digits, values[k]);
}

static void write_text(const char *text, char after)
{
    for (; *text != '\0'; text++)
        (void)fputc(*text == ',' ? ';' : *text, csv_file);
    (void)fputc(after, csv_file);
}

static void write_row(const series *s, const problem *p, int variant, const measurement *m,
                      const contender *opponent, const measurement *peer)
{
    const double shape[] = {(double)p->rows, (double)p->cols,
                            (double)p->ld,   (double)p->count,
                            (double)p->nrhs, p->condition > 0 ? p->condition : (double)NAN};
    /* A masked run does only part of the problem's work. */
    const double tflops = s->subject->masked ? (double)NAN : problem_flops(p) / m->seconds / 1e12;
    const double own[] = {m->seconds * 1e3,  tflops,           m->residual,
                          m->backward_error, m->forward_error, m->iterations};
    const double bytes[] = {m->workspace_bytes, m->limit_bytes, m->device_bytes, m->host_bytes};
    const double theirs[] = {peer->seconds * 1e3, peer->residual, peer->backward_error,
                             peer->forward_error, peer->seconds / m->seconds};
    write_text(s->suite, ',');
    write_text(p->file != NULL ? p->file_name : s->name, ',');
    (void)fprintf(csv_file, "%c,", TYPE_LETTERS[p->type]);
    write_numbers(shape, sizeof shape / sizeof shape[0], 12);
    write_text(settings->variants[variant], ',');
    write_text(m->path, ',');
    write_text(m->kernels, ',');
    write_numbers(own, sizeof own / sizeof own[0], 5);
    write_numbers(bytes, sizeof bytes / sizeof bytes[0], 15);
    write_text(opponent != NULL ? opponent->name : "", ',');
    write_numbers(theirs, sizeof theirs / sizeof theirs[0], 5);
    write_text(gpu_name, '\n');
    (void)fflush(csv_file);
}

static void add_score(score *total, const problem *p, double speedup)
{
    if (isnan(speedup))
        return;
    printf(" %.2fx", speedup);
    if (total->count++ == 0 || speedup < total->least) {
        total->least = speedup;
        describe(p, total->least_case, sizeof total->least_case);
    }
    total->log_sum += log(speedup);
}

static void note_rate(const series *s, const problem *p, int variant, double seconds)
{
    const double rate = problem_flops(p) / seconds / 1e12;
    if (is_product(p) || p->cols >= FRESH_CONTEXT_ORDER)
        if (p->operation != SOLVE || p->nrhs == p->cols)
            print_if_known("", 3, rate, "TF");
    if (is_complex_type(p->type) || p->on_host || p->kind != UNIFORM || s->subject->fast_math)
        return;
    if (p->operation == MULTIPLY)
        square_rates[p->type] = fmax(square_rates[p->type], rate);
    if (p->operation == UPDATE)
        update_rates[p->type] = fmax(update_rates[p->type], rate);
    if (p->operation == FACTOR && p->rows == gemm_share_order && p->cols == gemm_share_order)
        getrf_rates[p->type][variant] = rate;
}

static void print_memory(const problem *p, int variant, const measurement *m)
{
    const double share = m->workspace_bytes / (double)problem_bytes(p);
    workspace_shares[variant] = fmax(workspace_shares[variant], share);
    print_if_known("ws=", 3, 100 * share, "%");
    if (!isnan(m->limit_bytes))
        printf(" device %.0f MiB of %.0f (%s), extra host %.0f MiB (%s)",
               m->device_bytes / mebibyte, m->limit_bytes / mebibyte,
               m->device_bytes <= m->limit_bytes ? "met" : "MISSED", m->host_bytes / mebibyte,
               m->host_bytes < host_bytes_target ? "met" : "MISSED");
}

static bool is_in_summary(const series *s)
{
    return s->targets.mean > 0 || s->targets.least > 0;
}

/* One row for each peer that has a result, or else a row without a peer. */
static void write_rows(const series *s, const problem *p, int variant, const measurement *m,
                       const measurement *peers)
{
    bool written = false;
    for (int k = 0; k < MOST_PEERS; k++)
        if (!isnan(peers[k].seconds) || !isnan(peers[k].residual)) {
            write_row(s, p, variant, m, s->peers[k].who, &peers[k]);
            written = true;
        }
    if (!written)
        write_row(s, p, variant, m, NULL, &peers[0]);
}

void report_subject(const series *s, const problem *p, int variant, const measurement *m,
                    const measurement *peers)
{
    if (settings->variant_count > 1)
        printf(" | [%d]", variant);
    else
        printf(" | %s", s->subject->name);
    print_if_known("", 4, m->seconds * 1e3, "");
    for (int k = 0; k < MOST_PEERS; k++)
        add_score(&scores[variant][k], p, peers[k].seconds / m->seconds);
    note_rate(s, p, variant, m->seconds);
    print_errors(m, residual_limit);
    print_memory(p, variant, m);
    if (*m->path != '\0' && strcmp(m->path, "native") != 0)
        printf(" (%s)", m->path);
    if (s->residual_ratio > 0 && m->residual > s->residual_ratio * peers[0].residual)
        fault("RESIDUAL TOO FAR ABOVE THE PEER'S");
    if (s->must_fall_back && m->iterations >= 0 && m->failure[0] == '\0')
        fault("DID NOT FALL BACK");
    (void)fflush(stdout);
    if (csv_file != NULL && m->failure[0] == '\0')
        write_rows(s, p, variant, m, peers);
    if (is_in_summary(s))
        summary_add(s, p, variant, m, peers);
}

static void print_verdict(double value, double target)
{
    if (target > 0)
        printf(" (target %.3g: %s)", target, value >= target ? "met" : "MISSED");
}

void report_series(const series *s)
{
    for (int v = 0; v < settings->variant_count; v++) {
        for (int k = 0; k < MOST_PEERS; k++) {
            const score *total = &scores[v][k];
            if (total->count == 0 || is_in_summary(s))
                continue;
            const double mean = exp(total->log_sum / total->count);
            printf("== %s:%s [%d] over %s, %d cases: geometric mean %.2fx", s->suite, s->name, v,
                   s->peers[k].who->name, total->count, mean);
            print_verdict(mean, s->peers[k].mean_target);
            printf(", minimum %.2fx at %s", total->least, total->least_case);
            print_verdict(total->least, s->peers[k].least_target);
            printf("\n");
        }
        if (s->workspace_share > 0 && workspace_shares[v] > 0)
            printf("== %s:%s [%d] workspace: at most %.1f%% of the matrix (target %g%%: %s)\n",
                   s->suite, s->name, v, 100 * workspace_shares[v], 100 * s->workspace_share,
                   workspace_shares[v] <= s->workspace_share ? "met" : "MISSED");
    }
    memset(scores, 0, sizeof scores);
    memset(workspace_shares, 0, sizeof workspace_shares);
}

static void print_share(gpulu_type type, int variant, const char *product, double rate,
                        double target)
{
    const double own = getrf_rates[type][variant];
    if (!(rate > 0 && own > 0))
        return;
    printf("== %cgetrf [%d] at %lld: %.1f of %s's %.1f TFLOP/s, a share of %.3f",
           TYPE_LETTERS[type], variant, (long long)gemm_share_order, own, product, rate,
           own / rate);
    print_verdict(own / rate, target);
    printf("\n");
}

int report_finish(void)
{
    for (int v = 0; v < settings->variant_count; v++)
        for (gpulu_type type = GPULU_FLOAT; type <= GPULU_DOUBLE; type++) {
            print_share(type, v, "gemm:square", square_rates[type], square_share_target);
            print_share(type, v, "gemm:update", update_rates[type], update_share_target);
        }
    summary_print(settings->variant_count);
    if (fault_count > 0)
        printf("*** %d FAULTS: see the lines marked with stars ***\n", fault_count);
    return fault_count > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}
