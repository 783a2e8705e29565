/* What the Python package's library shares with gpulu_det and gpulu_logdet. */
#ifndef GPULU_MEASURES_H
#define GPULU_MEASURES_H

#include "api/matrix.h"

/* det_operation's A. It reads only the diagonal, so the rest of another layout is not staged. */
array diagonal_or_whole(array lu);
/* Runs a request for det_operation whose results have been described. lu is not empty. */
gpulu_status multiply_pivots(call *c, const gpulu_matrix *lu, request *r);

#endif
