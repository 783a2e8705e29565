/* Checks the results, and prints how good they are. */
#ifndef GPULU_SOLVER_REPORT_H
#define GPULU_SOLVER_REPORT_H

#include "system.h"

/* Of system->x. */
exit_status report_solution(const linear_system *system);
/* Of system->work, and then the bound that this inverse puts on the error of system->x. */
exit_status report_inverse(const linear_system *system);

#endif
