/* A program that uses the library may have chosen a decimal comma, or a Turkish dotless i. So each public
 * function that reads or writes text, and each thread, works in the C locale. */
#pragma once

#include <locale.h>

#include "models/base/memory.h"

/* For the calling thread. Returns what it had, for fc_leave_c_locale. */
static inline locale_t fc_enter_c_locale(void)
{
    return uselocale(fc_allocated(newlocale(LC_ALL_MASK, "C", NULL)));
}

static inline void fc_leave_c_locale(locale_t earlier)
{
    freelocale(uselocale(earlier));
}
