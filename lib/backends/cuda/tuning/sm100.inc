/* No GPU of this family has been tuned yet. gpulu_tune replaces this file. */
#include "sm90.inc"
