#include "abi/entry.h"

#include "abi/errors.h"
#include "dispatch/dispatch.h"
#include "op/row_major.h"

union result gpublas_private_enter(struct call *call, enum spelling spelling)
{
    union result result = {.as_COMPLEX_DOUBLE = 0};
    if (!call_is_valid(call)) {
        report_bad_argument(call, spelling != SPELLING_FORTRAN);
        return result;
    }
    if (call->row_major)
        to_column_major(call);
    call->result = &result;
    dispatch(call, spelling == SPELLING_WHEEL ? HOST_WHEEL : HOST_SYSTEM);
    call->result = NULL;
    return result;
}
