# Multiplies and solves, small and large. An argument names a back end for libblastrampoline.
using LinearAlgebra

isempty(ARGS) || BLAS.lbt_forward(ARGS[1]; suffix_hint="64_")

for n in (5, 200)
    a = [Float64(mod(i * j, 7)) + 8n * (i == n + 1 - j) for i in 1:n, j in 1:n]
    x = [Float64(mod(i + j, 5)) for i in 1:n, j in 1:n]
    b = a * x
    println(sum(b), " ", round.(a \ b) == x, " ", dot(b[:, 1], x[:, 1]), " ", eigvals(a' * a)[1] > 0)
end
