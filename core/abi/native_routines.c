/* The routines of the native API, such as gpublas_gemm. */
#include "native/request.h"
#include "op/signatures.h"

/* For each kind of argument, its parameter and its field in the call. Drivers find their own
 * workspace, and their rcond is their result. */
#define LETTER_PARAMETER(field) , char field
#define LETTER_FIELD(field) , .field = flag_of(field)
#define INTEGER_PARAMETER(field) , int64_t field
#define INTEGER_FIELD(field) , .field = field
#define SCALAR_PARAMETER(field) , struct gpublas_scalar field
#define SCALAR_FIELD(field) , .field = &field
#define REAL_PARAMETER(field) , double field
#define REAL_FIELD(field)                                                                          \
    , .field = &(struct gpublas_scalar) { field, 0 }
#define ARRAY_PARAMETER(field) , struct gpublas_array field
#define ARRAY_FIELD(field) , .field = &field
#define ARRAYS_PARAMETER(field) , const struct gpublas_array *field
#define ARRAYS_FIELD(field) , .field = (void *)field
#define COUNT_PARAMETER(field) , struct gpublas_result field
#define COUNT_FIELD ARRAY_FIELD

#define AS_SIDE(what, field) LETTER_##what(field)
#define AS_UPLO AS_SIDE
#define AS_TRANS AS_SIDE
#define AS_DIAG AS_SIDE
#define AS_NORM AS_SIDE
#define AS_JOB AS_SIDE
#define AS_INTEGER(what, field) INTEGER_##what(field)
#define AS_SCALAR(what, field) SCALAR_##what(field)
#define AS_REAL(what, field) REAL_##what(field)
#define AS_ARRAY(what, field) ARRAY_##what(field)
#define AS_ARRAYS(what, field) ARRAYS_##what(field)
#define AS_INPUT AS_ARRAY
#define AS_OUTPUT AS_ARRAY
#define AS_UPDATED AS_ARRAY
#define AS_WORK(what, field)
#define AS_LWORK AS_WORK
#define AS_RWORK AS_WORK
#define AS_LRWORK AS_WORK
#define AS_RESULT AS_WORK
#define AS_COUNT(what, field) COUNT_##what(field)

/* A signature becomes the sequence (KIND, field)(KIND, field)..., which can be gone through twice.
 * Two macros take turns at its pairs, and the one that is left over at the end is removed. */
#define PAIR(kind, field) (kind, field)
#define PARAMETER_ODD(kind, field) AS_##kind(PARAMETER, field) PARAMETER_EVEN
#define PARAMETER_EVEN(kind, field) AS_##kind(PARAMETER, field) PARAMETER_ODD
#define FIELD_ODD(kind, field) AS_##kind(FIELD, field) FIELD_EVEN
#define FIELD_EVEN(kind, field) AS_##kind(FIELD, field) FIELD_ODD
#define PARAMETER_ODD_END
#define PARAMETER_EVEN_END
#define FIELD_ODD_END
#define FIELD_EVEN_END
#define PASTE_END(...) __VA_ARGS__##_END
#define ENDED(...) PASTE_END(__VA_ARGS__)
#define PARAMETERS(sequence) LIST(ENDED(PARAMETER_ODD sequence))
#define FIELDS(sequence) LIST(ENDED(FIELD_ODD sequence))

/* The routine for each type. */
#define NAMED(s, d, c, z) .routines = {ROUTINE_##s, ROUTINE_##d, ROUTINE_##c, ROUTINE_##z}
#define PAIRED(real, complex) NAMED(s##real, d##real, c##complex, z##complex)
#define ALL(stem) PAIRED(stem, stem)
#define REAL(stem) .routines = {ROUTINE_s##stem, ROUTINE_d##stem, NO_ROUTINE, NO_ROUTINE}
#define WITH_HALVES(...) __VA_ARGS__, .takes_halves = true
#define WITH_NARROW_TYPES(...) WITH_HALVES(__VA_ARGS__), .takes_i8 = true
#define WITH_LISTS(...) WITH_NARROW_TYPES(__VA_ARGS__), .has_lists = true

#define YIELDING_NOTHING(name, sequence, ...)                                                      \
    enum gpublas_status gpublas_##name(struct gpublas_queue *queue, PARAMETERS(sequence))          \
    {                                                                                              \
        return request_run(queue,                                                                  \
                           &(struct request){__func__, __VA_ARGS__, .call = {FIELDS(sequence)}});  \
    }

#define YIELDING_RESULT(name, sequence, ...)                                                       \
    enum gpublas_status gpublas_##name(struct gpublas_queue *queue, PARAMETERS(sequence),          \
                                       struct gpublas_result result)                               \
    {                                                                                              \
        return request_run(queue,                                                                  \
                           &(struct request){__func__, __VA_ARGS__, .call = {FIELDS(sequence)},    \
                                             .result = &result});                                  \
    }
#define YIELDING_INFO YIELDING_RESULT
#define YIELDING_RCOND YIELDING_RESULT

#define SUBROUTINE(name, family, routines)                                                         \
    YIELDING_NOTHING(name, SIGNATURE_##family(PAIR), routines)
#define WITH_RESULT(name, family, routines)                                                        \
    YIELDING_RESULT(name, SIGNATURE_##family(PAIR), routines)
#define DRIVER(unused, real, complex, family, yields, sequence)                                    \
    YIELDING_##yields(real, sequence, PAIRED(real, complex))

#define ONLY_SDSDOT .routines = {ROUTINE_sdsdot, NO_ROUTINE, NO_ROUTINE, NO_ROUTINE}

SUBROUTINE(axpy, AXPY, WITH_HALVES(ALL(axpy)))
SUBROUTINE(axpby, AXPBY, ALL(axpby))
SUBROUTINE(scal, SCAL, WITH_HALVES(ALL(scal)))
SUBROUTINE(copy, COPY, WITH_HALVES(ALL(copy)))
SUBROUTINE(swap, SWAP, ALL(swap))
SUBROUTINE(rot, ROT, NAMED(srot, drot, csrot, zdrot))
WITH_RESULT(dot, DOT, WITH_HALVES(PAIRED(dot, dotu)))
WITH_RESULT(dotc, DOTC, WITH_HALVES(PAIRED(dot, dotc)))
WITH_RESULT(sdsdot, SDSDOT, ONLY_SDSDOT)
WITH_RESULT(nrm2, NRM2, NAMED(snrm2, dnrm2, scnrm2, dznrm2))
WITH_RESULT(asum, ASUM, NAMED(sasum, dasum, scasum, dzasum))
WITH_RESULT(iamax, IAMAX, NAMED(isamax, idamax, icamax, izamax))

SUBROUTINE(gemv, GEMV, WITH_HALVES(ALL(gemv)))
SUBROUTINE(gbmv, GBMV, ALL(gbmv))
SUBROUTINE(symv, SYMV, REAL(symv))
SUBROUTINE(hemv, SYMV, PAIRED(symv, hemv))
SUBROUTINE(sbmv, SBMV, REAL(sbmv))
SUBROUTINE(hbmv, SBMV, PAIRED(sbmv, hbmv))
SUBROUTINE(spmv, SPMV, REAL(spmv))
SUBROUTINE(hpmv, SPMV, PAIRED(spmv, hpmv))
SUBROUTINE(trmv, TRMV, ALL(trmv))
SUBROUTINE(trsv, TRSV, ALL(trsv))
SUBROUTINE(tbmv, TBMV, ALL(tbmv))
SUBROUTINE(tbsv, TBSV, ALL(tbsv))
SUBROUTINE(tpmv, TPMV, ALL(tpmv))
SUBROUTINE(tpsv, TPSV, ALL(tpsv))
SUBROUTINE(ger, GER, PAIRED(ger, geru))
SUBROUTINE(gerc, GERC, PAIRED(ger, gerc))
SUBROUTINE(syr, SYR, REAL(syr))
SUBROUTINE(her, SYR, PAIRED(syr, her))
SUBROUTINE(spr, SPR, REAL(spr))
SUBROUTINE(hpr, SPR, PAIRED(spr, hpr))
SUBROUTINE(syr2, SYR2, REAL(syr2))
SUBROUTINE(her2, SYR2, PAIRED(syr2, her2))
SUBROUTINE(spr2, SPR2, REAL(spr2))
SUBROUTINE(hpr2, SPR2, PAIRED(spr2, hpr2))

SUBROUTINE(gemm, GEMM, WITH_NARROW_TYPES(ALL(gemm)))
SUBROUTINE(gemmtr, GEMMTR, ALL(gemmtr))
SUBROUTINE(symm, SYMM, ALL(symm))
SUBROUTINE(hemm, HEMM, PAIRED(symm, hemm))
SUBROUTINE(syrk, SYRK, ALL(syrk))
SUBROUTINE(herk, HERK, PAIRED(syrk, herk))
SUBROUTINE(syr2k, SYR2K, ALL(syr2k))
SUBROUTINE(her2k, HER2K, PAIRED(syr2k, her2k))
SUBROUTINE(trmm, TRMM, ALL(trmm))
SUBROUTINE(trsm, TRSM, ALL(trsm))
SUBROUTINE(omatcopy, OMATCOPY, ALL(omatcopy))
SUBROUTINE(gemm_batch_strided, GEMM_STRIDED, WITH_NARROW_TYPES(ALL(gemm_batch_strided)))
SUBROUTINE(trsm_batch_strided, TRSM_STRIDED, ALL(trsm_batch_strided))

SUBROUTINE(gemm_batch, GEMM_LISTS, WITH_LISTS(ALL(gemm_batch_strided)))
FACTOR_TABLE(DRIVER, , PAIR)
BATCH_TABLE(DRIVER, , PAIR)
WITH_RESULT(syevd, SYEVD, PAIRED(syevd, heevd))
WITH_RESULT(sygvd, SYGVD, PAIRED(sygvd, hegvd))
WITH_RESULT(gesdd, GESDD, ALL(gesdd))
WITH_RESULT(gelsd, GELSD, ALL(gelsd))

enum gpublas_status gpublas_rotm(struct gpublas_queue *queue, PARAMETERS(SIGNATURE_COPY(PAIR)),
                                 const double parameters[5])
{
    REQUIRE(parameters);
    return request_run(queue, &(struct request){__func__, REAL(rotm),
                                                .call = {FIELDS(SIGNATURE_COPY(PAIR))},
                                                .rotation = parameters});
}
