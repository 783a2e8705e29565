/* For each operation of the backend table: packing its arguments into a step, and running that. */

static void run_copy(const queue *q, const step *s)
{
    q->blas->copy(q, s->target, s->source);
}

/* As the table promises, a source on the host is read, and a target there is complete, on return.
 * On the main queue the caller's memory may be what the queue itself is working on, so a copy from
 * it has to wait its turn. */
static void defer_copy(const queue *q, array target, array source)
{
    step s = {.run = run_copy, .target = target, .source = source};
    bool uploads = q->name == QUEUE_COPY && is_ours(q, target.v) && !is_ours(q, source.v);
    if (uploads) {
        view v = source.v;
        s.held = allocate_or_stop((size_t)view_bytes(v));
        s.source = in_space(packed(v.type, s.held, v.rows, v.cols, v.count), SPACE_HOST);
        const queue real = real_queue(q->engine, q->name);
        real.blas->copy(&real, s.source, source);
    }
    enqueue(q, s);
    if (!uploads && !(is_ours(q, target.v) && is_ours(q, source.v)))
        synchronize(q);
}

static void run_scale(const queue *q, const step *s)
{
    q->blas->scale(q, s->v[0], s->in);
}

static void defer_scale(const queue *q, view a, const void *alpha)
{
    enqueue(q, (step){.run = run_scale, .v = {a}, .in = alpha});
}

static void run_fill(const queue *q, const step *s)
{
    q->blas->fill(q, s->v[0], (filling)s->choice[0]);
}

static void defer_fill(const queue *q, view a, filling with)
{
    enqueue(q, (step){.run = run_fill, .v = {a}, .choice = {with}});
}

static void run_convert(const queue *q, const step *s)
{
    q->blas->convert(q, s->v[0], s->v[1], s->by, s->choice[0]);
}

static void defer_convert(const queue *q, view target, view source, scaling by, bool add)
{
    enqueue(q, (step){.run = run_convert, .v = {target, source}, .by = by, .choice = {add}});
}

static void run_reduce(const queue *q, const step *s)
{
    q->blas->reduce(q, s->v[0], (axis)s->choice[0], (reduction)s->choice[1], s->by, s->out[0]);
}

static void defer_reduce(const queue *q, view a, axis along, reduction kind, scaling by,
                         double *results)
{
    enqueue(
        q,
        (step){.run = run_reduce, .v = {a}, .choice = {along, kind}, .by = by, .out = {results}});
}

static void run_clamp(const queue *q, const step *s)
{
    q->lu->clamp(q, s->out[0], s->in, s->number[0], (int32_t)s->number[1], (int32_t)s->number[2],
                 s->choice[0]);
}

static void defer_clamp(const queue *q, int32_t *target, const int32_t *source, int64_t length,
                        int32_t low, int32_t high, bool report)
{
    enqueue(q, (step){.run = run_clamp,
                      .out = {target},
                      .in = source,
                      .number = {length, low, high},
                      .choice = {report}});
}

static void run_apply_mask(const queue *q, const step *s)
{
    q->lu->apply_mask(q, s->masking);
}

static void defer_apply_mask(const queue *q, masking m)
{
    enqueue(q, (step){.run = run_apply_mask, .masking = m});
}

static void run_gemm(const queue *q, const step *s)
{
    q->blas->gemm(q, s->product);
}

static void defer_gemm(const queue *q, product p)
{
    enqueue(q, (step){.run = run_gemm, .product = p});
}

static void run_getrf_panel(const queue *q, const step *s)
{
    q->lu->getrf_panel(q, s->v[0], s->p);
}

static void defer_getrf_panel(const queue *q, view a, pivots p)
{
    enqueue(q, (step){.run = run_getrf_panel, .v = {a}, .p = p});
}

static void run_laswp_trsm(const queue *q, const step *s)
{
    q->lu->laswp_trsm(q, s->v[0], s->v[1], s->v[2], s->p);
}

static void defer_laswp_trsm(const queue *q, view left, view l, view right, pivots p)
{
    enqueue(q, (step){.run = run_laswp_trsm, .v = {left, l, right}, .p = p});
}

static void run_trsm_left(const queue *q, const step *s)
{
    q->blas->trsm_left(q, (triangle)s->choice[0], (gpulu_trans)s->choice[1], s->v[0], s->v[1]);
}

static void defer_trsm_left(const queue *q, triangle part, gpulu_trans trans, view t, view b)
{
    enqueue(q, (step){.run = run_trsm_left, .v = {t, b}, .choice = {part, trans}});
}

static void run_trsm_right(const queue *q, const step *s)
{
    q->blas->trsm_right(q, (triangle)s->choice[0], s->v[0], s->v[1]);
}

static void defer_trsm_right(const queue *q, triangle part, view t, view b)
{
    enqueue(q, (step){.run = run_trsm_right, .v = {t, b}, .choice = {part}});
}

static void run_trsv(const queue *q, const step *s)
{
    q->blas->trsv(q, (triangle)s->choice[0], (gpulu_trans)s->choice[1], s->v[0], s->v[1]);
}

static void defer_trsv(const queue *q, triangle part, gpulu_trans trans, view t, view b)
{
    enqueue(q, (step){.run = run_trsv, .v = {t, b}, .choice = {part, trans}});
}

static void run_pivot_map(const queue *q, const step *s)
{
    q->lu->pivot_map(q, s->p, s->number[0], s->number[1], s->choice[0], s->out[0]);
}

static void defer_pivot_map(const queue *q, pivots p, int64_t rows, int64_t count, bool undo,
                            int32_t *map)
{
    enqueue(
        q,
        (step){
            .run = run_pivot_map, .p = p, .number = {rows, count}, .choice = {undo}, .out = {map}});
}

static void run_permute(const queue *q, const step *s)
{
    q->lu->permute(q, s->v[0], s->v[1], (axis)s->choice[0], s->in);
}

static void defer_permute(const queue *q, view a, view spare, axis along, const int32_t *map)
{
    enqueue(q, (step){.run = run_permute, .v = {a, spare}, .choice = {along}, .in = map});
}

static void run_gather(const queue *q, const step *s)
{
    q->lu->gather(q, s->v[0], s->v[1], (axis)s->choice[0], s->in);
}

static void defer_gather(const queue *q, view target, view source, axis along, const int32_t *map)
{
    enqueue(q, (step){.run = run_gather, .v = {target, source}, .choice = {along}, .in = map});
}

static void run_exchange(const queue *q, const step *s)
{
    q->lu->exchange(q, (exchange)s->choice[0], s->v[0], s->v[1]);
}

static void defer_exchange(const queue *q, exchange move, view a, view copy)
{
    enqueue(q, (step){.run = run_exchange, .v = {a, copy}, .choice = {move}});
}

static void run_compute_info(const queue *q, const step *s)
{
    q->lu->compute_info(q, s->v[0], s->choice[0], s->out[0]);
}

static void defer_compute_info(const queue *q, view lu, bool whole, int32_t *info)
{
    enqueue(q, (step){.run = run_compute_info, .v = {lu}, .choice = {whole}, .out = {info}});
}

static void run_det(const queue *q, const step *s)
{
    q->lu->det(q, s->v[0], s->p, s->in, s->determinants);
}

static void defer_det(const queue *q, view lu, pivots p, const int32_t *info, determinants out)
{
    enqueue(q, (step){.run = run_det, .v = {lu}, .p = p, .in = info, .determinants = out});
}

static void run_estimate(const queue *q, const step *s)
{
    q->lu->estimate(q, &s->estimation);
}

static void defer_estimate(const queue *q, const estimation *e)
{
    enqueue(q, (step){.run = run_estimate, .estimation = *e});
}

static void run_refine(const queue *q, const step *s)
{
    q->lu->refine(q, &s->refinement);
}

static void defer_refine(const queue *q, const refinement *r)
{
    enqueue(q, (step){.run = run_refine, .refinement = *r});
}

static bool takes_batch(const queue *q, const batch_job *job)
{
    return cpu_backend()->lu->takes_batch(q, job);
}

static void run_batch(const queue *q, const step *s)
{
    q->lu->run_batch(q, &s->job);
}

static void defer_batch(const queue *q, const batch_job *job)
{
    enqueue(q, (step){.run = run_batch, .job = *job});
}

static bool takes_band(const queue *q, const band_job *job)
{
    return cpu_backend()->lu->takes_band(q, job);
}

static void run_band(const queue *q, const step *s)
{
    q->lu->run_band(q, &s->band);
}

static void defer_band(const queue *q, const band_job *job)
{
    enqueue(q, (step){.run = run_band, .band = *job});
}
