# Bash completion for gpublas. The commands and options come from the command's own help.
# shellcheck shell=bash

_gpublas_offer() {
    mapfile -t COMPREPLY < <(compgen "$@" -- "$cur")
}

# Completes PROGRAM and its arguments as a command line of their own. Fails before PROGRAM.
_gpublas_program() {
    local i
    for ((i = 2; i <= COMP_CWORD; i++)); do
        case ${COMP_WORDS[i]} in
        --trace | --config | --offload | --start) [[ ${COMP_WORDS[i + 1]-} == = ]] && ((i++)); ((i++)) ;;
        --) ((i < COMP_CWORD)) || return 1; _command_offset $((i + 1)); return 0 ;;
        -*) ;;
        *) _command_offset "$i"; return 0 ;;
        esac
    done
    return 1
}

_gpublas() {
    # shellcheck disable=SC2034
    local cur prev words cword split
    _init_completion -s || return
    local gpublas=${words[0]/#\~/$HOME} command=${words[1]}

    if ((cword == 1)); then
        _gpublas_offer -W "--help --version
            $("$gpublas" --help 2>/dev/null | sed -n 's/^  \([a-z]\+\) .*/\1/p')"
        return
    fi
    [[ $command == run ]] && _gpublas_program && return

    case $command:$prev:$cur in
    run:--offload:*) _gpublas_offer -W 'auto always never' ;;
    run:--start:*) _gpublas_offer -W 'auto early' ;;
    run:--trace:* | run:--config:*) _filedir ;;
    *:-*)
        _gpublas_offer -W "--help
            $("$gpublas" "$command" --help 2>/dev/null | grep -o -- '--[a-z][a-z-]*' | sort -u)"
        ;;
    report:*) _filedir ;;
    check:check:*) _gpublas_offer -W 'cuda hip opencl host' ;;
    explain:explain:*)
        _gpublas_offer -W '{s,d,c,z}{gemm,gemmtr,symm,syrk,syr2k,trmm,trsm} {c,z}he{mm,rk,r2k}
            {s,d,c,z}{{ge,po}{trf,trs,tri,sv,con},tr{trs,tri,con},lauum}
            {s,d,c,z}ge{qrf,lqf,qrt,mqrt,ls,lsd,lss,sdd,svd} {{s,d}or,{c,z}un}{g,m}{qr,lq}
            {{s,d}sy,{c,z}he}{ev{,d,r,x},gv{,d,x},gst}'
        ;;
    esac
}

complete -F _gpublas gpublas
