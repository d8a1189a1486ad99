"""What LAPACK specifies of an eigensolver's or an SVD's results, so that two can be compared."""

import numpy


class Results:
    """The numbers in a call's arrays, with views of its matrices."""

    def __init__(self, call, values):
        self.call, self.given = call, call.values
        self.values = {name: array.copy() for name, array in values.items()}

    def matrix(self, name, rows, columns):
        array = self.values[name]
        if self.call.symbol.routine.type in "cz" and array.dtype.kind != "c":
            array = array.view(complex)
        lines = array[: len(array) // self.given[f"ld{name}"] * self.given[f"ld{name}"]]
        lines = lines.reshape(-1, self.given[f"ld{name}"])
        return (lines if self.given["order"] == "R" else lines.T)[:rows, :columns]

    def clear(self, name, start=0, end=None):
        if name in self.values:
            self.values[name][start:end] = 0


def fix_phases(vectors, spectrum, first=0):
    """A vector's error is inversely as the gap around its value, so it is weighted by that."""
    gaps = abs(numpy.subtract.outer(spectrum, spectrum)) / (abs(spectrum).max(initial=0) or 1)
    numpy.fill_diagonal(gaps, 1)
    for vector, gap in zip(vectors.T, gaps.min(axis=0, initial=1)[first:]):
        largest = vector[abs(vector).argmax()]
        vector *= min(10 * gap, 1) * abs(largest) / largest if largest else 1


def of_eigenproblem(results):
    given, n = results.given, results.given["n"]
    has_vectors, has_range = given["jobz"] == "V", "found" in results.values
    found = min(int(results.values["found"][0]), n) if has_range else n
    a, w = results.matrix("a", n, n), results.values["w"][:found]
    if has_range:
        z = results.matrix("z", n, n)
        whole = results.call.spectrum
        spectrum, first = (w, 0) if whole is None else (whole, given["il"] - 1)
        fix_phases(z[:, : found * has_vectors], spectrum, first)
        # LAPACKE copies back the rest too, from fresh memory. LAPACK writes any vector of order 1.
        if given["order"] == "R" or n == 1:
            z[:, found * has_vectors :] = 0
        results.clear("w", found, n)
        results.clear("isuppz", 0, 2 * n * (has_vectors and found == n))
        results.clear("ifail", found * has_vectors, n)
    if has_vectors and not has_range:
        fix_phases(a, w)
    else:
        a[numpy.tril_indices(n) if given["uplo"].upper() == "L" else numpy.triu_indices(n)] = 0


def of_svd(results):
    given, m, n = results.given, results.given["m"], results.given["n"]
    jobu, jobvt = given["jobu"], given["jobvt"]
    if results.call.having({"jobz"}):
        jobs = "OS" if m >= n else "SO"
        jobu, jobvt = jobs if given["jobz"] == "O" else given["jobz"] * 2
    a, count = results.matrix("a", m, n), min(m, n)
    u = a if jobu == "O" else results.matrix("u", m, m)
    v = a.T if jobvt == "O" else results.matrix("vt", n, n).T
    for job, vectors in ((jobu, u), (jobvt, v)):
        fix_phases(vectors[:, : count * (job != "N")], results.values["s"][:count])
        if job in "AO":
            vectors[:, count:] = 0
    if "O" not in (jobu, jobvt):
        a[:] = 0
    results.clear("superb", 0, max(count - 1, 0))


def of_least_squares(results):
    """Only the norm of the residual's rows is known. gelss's vectors are left to other tests."""
    m, n = results.given["m"], results.given["n"]
    results.matrix("a", m, n)[:] = 0
    rest = results.matrix("b", m, results.given["k"])[n:]
    rest[:] = numpy.linalg.norm(rest, axis=0) * (results.values["rank"][0] == n)


def has_run(call, values):
    info = values.get("info", values.get("returned", values.get("result")))
    is_query = any(call.values[name] == -1 for name in call.having({"lwork", "lrwork", "liwork"}))
    return info.ravel()[0] == 0 and not is_query


def specified(call, values):
    """With each vector's phase fixed, and zeros for whatever the call may destroy."""
    if not call.symbol.routine.is_spectral or not has_run(call, values):
        return values
    results = Results(call, values)
    for name, of_kind in {"w": of_eigenproblem, "u": of_svd, "rank": of_least_squares}.items():
        if name in values:
            of_kind(results)
    return results.values
